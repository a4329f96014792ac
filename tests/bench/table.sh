# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the benchmark measures: every setup under every load.

# Name for bench-load, rounds, and the two events of a round in ktrail's words
# and in the kernel's.
LOADS="\
switch  50000 sched_switch  sched:sched_switch
close  200000 syscall:close syscalls:sys_enter_close,syscalls:sys_exit_close"

# Name, tracer in tracers.sh, and the arguments of its begin function. Ratios
# are to ftrace, so it comes first.
SETUPS="\
ftrace            ftrace
ktrail-1          ktrail alone    --header-type 1
ktrail-2          ktrail alone    --header-type 2
ktrail-1-consumer ktrail consumer --header-type 1
ktrail-2-consumer ktrail consumer --header-type 2"
