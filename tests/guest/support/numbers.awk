# SPDX-License-Identifier: GPL-2.0
# Reads what call-flood printed, Babeltrace 2's text and its warnings.

function fail(message) {
	print "FAIL: " message ": " $0 >"/dev/stderr"
	failed = 1
	exit 1
}

FILENAME == "calls" {
	calls[$1 ","] = $2
	emitted += $2
}

FILENAME == "text" {
	writer = $(NF - 4)
	if ($(NF - 1) < following[writer] || $(NF - 1) >= calls[writer])
		fail("repeated, out of order or never made")
	following[writer] = $(NF - 1) + 1
	recorded++
}

FILENAME == "warnings" {
	if (!/^WARNING: Tracer discarded [0-9]+ events? /)
		fail("not an exact count of lost events")
	lost += $4
}

END {
	if (failed)
		exit 1
	$0 = ""
	if (!recorded || recorded + lost != emitted)
		fail(emitted " calls, " recorded " recorded and " lost " lost")
	print lost + 0
}
