/* SPDX-License-Identifier: GPL-2.0 */
#include "util/json_out.h"
