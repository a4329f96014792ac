# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# More simulated schedules than host/why has.

# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"

host_every_figure_of_mixed_simulations_is_true_or_marked() {
	support simulate {25..400}
}
