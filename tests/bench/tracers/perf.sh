# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154

perf_begin() {
	hold_begin perf record --all-cpus --no-buildid --no-bpf-event --synth no \
		-m "${buffer_kib}K" -e "$kernel_events" -o perf.data --
}

perf_end() {
	hold_end
	events=$(perf report --stats -i perf.data |
		awk '/SAMPLE events/ && !seen++ { print $3 }')
	bytes=$(stat -c %s perf.data)
}
