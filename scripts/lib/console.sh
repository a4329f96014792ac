# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Find the kernel's complaints in a console log.

CONSOLE_OOPS='Oops|kernel BUG at|general protection fault|invalid opcode:'
CONSOLE_CRASH="$CONSOLE_OOPS|BUG: (kernel NULL|unable to handle)|Kernel panic"
CONSOLE_FAULT="$CONSOLE_CRASH|WARNING: |BUG: |UBSAN: |detected (expedited )?stall"
CONSOLE_FAULT+='|blocked for more than|hard LOCKUP'

# console_faults FILE
#
# Print the complaints that match nothing in $expected. With $reboot set, a
# panic is excused, with the oops that led to it and the noise that follows.
console_faults() {
	EXPECTED=$expected awk -v fault="$CONSOLE_FAULT" \
		-v crash="$CONSOLE_CRASH" -v reboot="$reboot" '
		function end_boot() {
			if (!(reboot && panicked))
				printf "%s", crashes
			crashes = ""
			panicked = 0
		}
		{ sub(/\r$/, "") }
		/ktrail-vm: boot/ { end_boot() }
		panicked || $0 !~ fault { next }
		/Kernel panic/ { panicked = 1 }
		ENVIRON["EXPECTED"] != "" && $0 ~ ENVIRON["EXPECTED"] { next }
		$0 ~ crash { crashes = crashes $0 "\n"; next }
		{ print }
		END { end_boot() }' "$1"
}

# console_show FILE: from just before the first complaint, or else the end.
console_show() {
	local first

	first=$(grep -anEm1 "$CONSOLE_FAULT" "$1" | cut -d: -f1) || true
	if [[ $first ]]; then
		sed -n "$((first > 5 ? first - 5 : 1)),+150p" "$1"
	else
		tail -n 30 "$1"
	fi | tr -d '\r' | sed 's/^/console: /' >&2
}
