# SPDX-License-Identifier: GPL-2.0
# As storm.awk, for many storms, whose numbers start anew. Prints the events
# recorded and lost.

function fail(message) {
	print "FAIL: " message ": " $0 >"/dev/stderr"
	failed = 1
	exit 1
}

BEGIN { FS = "[ ,]+" }

FILENAME == "emitted" {
	emitted[$1] += $3
	next
}

FILENAME ~ /warnings$/ {
	if (!/^WARNING: Tracer discarded [0-9]+ events? / ||
	    !match($0, /stream ID: [0-9]+/))
		fail("not an exact count of lost events")
	lost[substr($0, RSTART + 11, RLENGTH - 11)] += $4
	next
}

{
	cpu = $(NF - 7)
	if (cpu != $(NF - 15) ||
	    $(NF - 1) != ($(NF - 4) * 31 + $(NF - 10) * 7 + cpu) % 1000003)
		fail("torn, or in another CPU's stream")
	recorded[cpu]++
}

END {
	if (failed)
		exit 1
	$0 = ""
	for (cpu = 0; cpu < 2; cpu++)
		if (!recorded[cpu] || recorded[cpu] + lost[cpu] != emitted[cpu])
			fail("CPU " cpu " emitted " emitted[cpu] ", recorded " \
			     recorded[cpu] " and lost " lost[cpu])
	print recorded[0] + recorded[1], lost[0] + lost[1]
}
