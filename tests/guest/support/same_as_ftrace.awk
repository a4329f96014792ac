# SPDX-License-Identifier: GPL-2.0
# usage: awk -v first=TID -v last=TID -f same_as_ftrace.awk FTRACE BABELTRACE
#
# Compares the events of those tasks, in order, field by field. FTRACE was
# printed with the option "fields", and BABELTRACE has the contexts tid and
# irq_context: an interrupt can come between the two tracers' probes, so only the
# order within one context is the same in both. Prints
# "SYSTEM:EVENT COUNT" for each event, and fails at the first difference.

function die(message)
{
	print message ": " $0 >"/dev/stderr"
	failed = 1
	exit 1
}

# ftrace gives a number as "0xHEX (DECIMAL)", with a sign of its own choosing.
function same_number(ours, theirs,    hex, decimal, gap)
{
	hex = decimal = theirs
	sub(/ .*/, "", hex)
	sub(/^[^(]*\(/, "", decimal)
	sub(/\).*/, "", decimal)
	if (ours ~ /^0x/)
		return tolower(ours) "" == hex ""
	gap = ours - decimal
	return ours "" == decimal "" || gap == 2 ^ 32 || gap == -2 ^ 32 ||
	       gap == -2 ^ 16 || gap == -2 ^ 8 || gap == 2 ^ 64
}

function compare(ours, theirs,    field, name, value, at, same)
{
	gsub(/\( ("[^"]*"|<unknown>) : container = /, "", ours)
	gsub(/[a-z0-9_]+ = \[ (\[[0-9]+\] = [^ ]+ )*\]/, "", ours)
	while (match(ours, /[a-z0-9_]+ = ("[^"]*"|[-0-9A-Fx]+)/)) {
		field = substr(ours, RSTART, RLENGTH)
		ours = substr(ours, RSTART + RLENGTH)
		name = substr(field, 1, index(field, " = ") - 1)
		value = substr(field, length(name) + 4)
		# Each tracer reads the jiffies for itself, and a tick can come between.
		if (name ~ /_length$/ || name == "now")
			continue
		at = index(theirs, " " name "=")
		if (!at)
			die("ftrace has no " name " in" theirs)
		theirs = substr(theirs, at + length(name) + 2)
		if (gsub(/"/, "", value))
			same = index(theirs " ", value " ") == 1
		else
			same = same_number(value, theirs)
		if (!same)
			die(name " is " theirs " in ftrace")
	}
}

FNR == NR {
	if (!match($0, /-[0-9]+ +\[[0-9]+\]/))
		next
	tid = substr($0, RSTART + 1) + 0
	# A worker that was born meanwhile lives on, and ftrace is stopped later.
	if ($1 ~ /^kworker/)
		worker[tid]
	if (tid < first || tid > last || !match($0, /\.[0-9]+: [a-z0-9_]+:/))
		next
	rest = substr($0, RSTART + RLENGTH)
	name = substr($0, RSTART, RLENGTH - 1)
	sub(/.* /, "", name)
	name = name ($0 ~ /\] ..[hH]/ ? 2 : $0 ~ /\] ..s/ ? 1 : 0)
	kept[tid, name, wanted[tid, name]++] = rest
	next
}

match($0, /\{ tid = [0-9]+, irq_context = [^}]*\}/) {
	level = substr($0, RSTART + RLENGTH - 5, 1)
	tid = substr($0, RSTART + 8) + 0
	rest = substr($0, RSTART + RLENGTH)
	if (tid < first || tid > last || tid in worker)
		next
	match($0, /[a-z0-9_]+:[a-z0-9_]+: \{/)
	event = name = substr($0, RSTART, RLENGTH - 3)
	sub(/.*:/, "", name)
	name = name level
	if (seen[tid, name] + 0 >= wanted[tid, name] + 0)
		die("ftrace lacks this event")
	compare(rest, kept[tid, name, seen[tid, name]++])
	count[event]++
}

END {
	if (failed)
		exit 1
	for (key in wanted)
		if (seen[key] != wanted[key] + 0 && !((key + 0) in worker))
			die(key ": " seen[key] + 0 " of ftrace's " wanted[key] " events")
	for (event in count)
		print event, count[event]
}
