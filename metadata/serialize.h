/* SPDX-License-Identifier: GPL-2.0 */
/* From the model back to a record of the schema table. */
#ifndef KTRAIL_SERIALIZE_H
#define KTRAIL_SERIALIZE_H

#include "model.h"

/* A sealed record with no channel, id or alias. NULL without memory. */
struct ktrail_event_record *serialize_event(const struct event *event,
					    struct pool *pool);

#endif
