# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2016
# What the benchmark measures: every setup under every load.

# Name for bench-load, rounds, the two events of a round in ktrail's words and in
# the kernel's (= if the same, for the bridge), and an integer field of each.
LOADS="\
switch  50000 sched_switch sched:sched_switch prev_tid
close  200000 syscall_entry_close,syscall_exit_close syscalls:sys_enter_close,syscalls:sys_exit_close fd,ret
raw    100000 raw_syscalls:sys_enter,raw_syscalls:sys_exit = id,id
udp     20000 net:netif_rx,net:net_dev_xmit = len,len"

# Memory for the persistent session, within the guest's 1 GiB.
RESERVE='memmap=32M$0x20000000 ktrail.persistent=32M@0x20000000'

# Name, tracer in tracers.sh, and the arguments of its begin function. Ratios
# are to ftrace, so it comes first.
SETUPS="\
ftrace            ftrace
ktrail-1          ktrail alone    --header-type 1
ktrail-2          ktrail alone    --header-type 2
ktrail-1-consumer ktrail consumer --header-type 1
ktrail-2-consumer ktrail consumer --header-type 2
ktrail-overwrite  ktrail wrapping --header-type 1 --overwrite
ktrail-persistent ktrail wrapping --header-type 1 --overwrite --persistent
ktrail-accepted   filter !=
ktrail-rejected   filter =="
