# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Paths, messages and the download cache, for every script.

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# A service has no HOME, and the tilde does without.
CACHE=${XDG_CACHE_HOME:-~/.cache}
CACHE=$(realpath -m "${KTRAIL_CACHE:-$CACHE/ktrail}")
BUILD=$(cd "$ROOT" && realpath -m "${BUILD:-build}")
export BUILD

# Debian leaves depmod and friends off an ordinary user's PATH.
PATH=$PATH:/usr/sbin:/sbin

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit 1
}

# locked_make GOAL...: safe beside another script that builds in $BUILD.
locked_make() {
	mkdir -p "$BUILD"
	flock "$BUILD/.lock" env -u MAKEFLAGS -u MAKELEVEL \
		make -C "$ROOT" -s -j"$(nproc)" "$@" >&2
}

# cached NAME COMMAND...
#
# Unless $CACHE/NAME exists, run COMMAND in an empty directory and rename that
# into place, so an entry is either complete or absent. COMMAND finds the
# final path in $DEST. Do not call this as a condition: that disables set -e.
cached() {
	local DEST=$CACHE/$1
	shift

	[[ ! -d $DEST ]] || return 0
	mkdir -p "${DEST%/*}"
	(
		flock 9
		[[ ! -d $DEST ]] || exit 0
		rm -rf "$DEST.partial"
		mkdir "$DEST.partial"
		cd "$DEST.partial" || exit
		"$@" >&2 </dev/null
		mv "$DEST.partial" "$DEST"
	) 9>"$DEST.lock"
}

# shellcheck source=scripts/lib/apt.sh
. "$ROOT/scripts/lib/apt.sh"
# shellcheck source=scripts/lib/tools.sh
. "$ROOT/scripts/lib/tools.sh"
# shellcheck source=scripts/lib/kernel.sh
. "$ROOT/scripts/lib/kernel.sh"
