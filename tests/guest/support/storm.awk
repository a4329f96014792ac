# SPDX-License-Identifier: GPL-2.0
# Reads the test module's "emitted" file, Babeltrace 2's text and its warnings.
# Each event must be there once, in order, or be counted as lost by its CPU.
# With overwritten=1, whole packets may be gone instead.

function fail(message) {
	print "FAIL: " message ": " $0 >"/dev/stderr"
	failed = 1
	exit 1
}

BEGIN { FS = "[ ,]+" }

FILENAME == "emitted" {
	if (!$3 || ($2 && !$4))
		fail("a context did not emit, or never nested")
	total[$1, $2] = $3
	emitted[$1] += $3
	next
}

FILENAME == "warnings" {
	if (overwritten && /^WARNING: Tracer discarded [0-9]+ packets? /)
		next
	if (!/^WARNING: Tracer discarded [0-9]+ events? / ||
	    !match($0, /stream ID: [0-9]+/))
		fail("not an exact count of lost events")
	lost[substr($0, RSTART + 11, RLENGTH - 11)] += $4
	next
}

{
	if ($(NF - 12) != "context" || $(NF - 17) != "cpu_id")
		fail("not a numbered event")
	context = $(NF - 10)
	cpu = $(NF - 7)
	number = $(NF - 4)
	if (cpu != $(NF - 15))
		fail("in another CPU's stream")
	if ($(NF - 1) != (number * 31 + context * 7 + cpu) % 1000003)
		fail("torn")
	if (number < following[cpu, context] || number >= total[cpu, context])
		fail("repeated, out of order or never emitted")
	following[cpu, context] = number + 1
	recorded[cpu]++
}

END {
	if (failed)
		exit 1
	$0 = ""
	for (cpu in emitted) {
		missing = emitted[cpu] - recorded[cpu] - lost[cpu]
		if (!recorded[cpu] || missing < 0 || (missing && !overwritten))
			fail("CPU " cpu " emitted " emitted[cpu] ", recorded " \
			     recorded[cpu] " and lost " lost[cpu])
		cpus++
		all_lost += lost[cpu]
	}
	if (cpus < 2)
		fail("fewer than two CPUs took part")
	print all_lost + 0
}
