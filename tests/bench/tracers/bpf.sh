# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154

# Its one ring is shared, so it gets the sum of the others' buffers.
bpf_begin() {
	local cpus=1

	while ((2 * cpus <= $(nproc))); do
		((cpus *= 2))
	done
	# shellcheck disable=SC2086 # a word for each event
	bench-bpf $((buffer_kib * cpus)) samples ${kernel_events//,/ } >count &
	consumer=$!
	await "$consumer" test -e samples
}

bpf_end() {
	kill "$consumer"
	wait "$consumer"
	events=$(<count)
	bytes=$(stat -c %s samples)
}
