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

# usage_exit ARGUMENT: print the script's opening comment. Only --help succeeds.
usage_exit() {
	sed -n '3,${/^#/!q; s/^# \?//p}' "$0"
	[[ $1 == -h || $1 == --help ]] && exit 0 || exit 2
}

# A make that inherits no variables, such as BUILD, from one that called the script.
FRESH_MAKE=(env -u MAKEFLAGS -u MAKELEVEL make -j"$(nproc)")

# locked_make GOAL...: safe beside another script that builds in $BUILD.
locked_make() {
	mkdir -p "$BUILD"
	flock "$BUILD/.lock" "${FRESH_MAKE[@]}" -C "$ROOT" -s "$@" >&2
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
