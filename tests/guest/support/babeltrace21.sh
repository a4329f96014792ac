# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Babeltrace 2.1, which reads CTF 2. On the host, its first use fetches it.

babeltrace21() {
	"$ROOT/scripts/babeltrace21" "$@"
}

# As decode.
decode21() {
	# A fetch speaks on standard error.
	babeltrace21 --version >/dev/null
	read_cleanly '^$' babeltrace21 "$@"
}
