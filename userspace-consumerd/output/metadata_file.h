/* SPDX-License-Identifier: GPL-2.0 */
/* The two files that describe a trace's packets. */
#ifndef KTRAIL_METADATA_FILE_H
#define KTRAIL_METADATA_FILE_H

#define METADATA_FILE "metadata"
#define SCHEMA_FILE ".schema"

#endif
