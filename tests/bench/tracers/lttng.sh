# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154

# lttng_begin alone|consumer: alone, a snapshot session holds the whole run.
lttng_begin() {
	local -a mode=()
	local kib=$buffer_kib

	manner=$1
	[[ $manner == consumer ]] || mode=(--snapshot) kib=$whole_kib
	lttng create ktrail-bench --output "$PWD/trace" "${mode[@]}"
	lttng enable-channel --kernel --subbuf-size $((kib / 4))k --num-subbuf 4 c
	if [[ $our_events == syscall_* ]]; then
		lttng enable-event --kernel -c c --syscall "${our_events##*_}"
	else
		lttng enable-event --kernel -c c "$our_events"
	fi
	lttng start
}

lttng_end() {
	lttng stop
	[[ $manner == consumer ]] || lttng snapshot record
	lttng destroy
	events=$(babeltrace2 trace -c sink.utils.counter --params step=+0 |
		awk '/ Event message/ { print $1 }')
	bytes=$(find trace -name 'c_*' ! -name '*.idx' -exec cat {} + | wc -c)
}
