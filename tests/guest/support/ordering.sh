# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# stress MODE EVENTS
stress() {
	(($(nproc) > 1)) || skip "the reader needs a CPU of its own"
	# shellcheck source=scripts/lib/common.sh
	. "$ROOT/scripts/lib/common.sh"
	locked_make "${BUILD#"$ROOT"/}/tests/native/ring-stress"
	"$BUILD/tests/native/ring-stress" "$@"
}
