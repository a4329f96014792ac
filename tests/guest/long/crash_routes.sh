# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The pairings of kernel, crash and route that ../crash.sh leaves out.

# shellcheck source=tests/guest/support/crash.sh
. "$ROOT/tests/guest/support/crash.sh"

boots_reserve_mem() {
	case $KTRAIL_BOOT in
	1)
		load_test_module
		begin flight --overwrite --persistent --buffer-size 64k
		die_by panic
		;;
	2)
		without_module expect_failure 1 'only the module' \
			ktrail recover -o none
		create_is_refused
		save reserved
		ktrail create unsaved --persistent --buffer-size 64k
		vm-reset
		;;
	3)
		create_is_refused
		ktrail create new --persistent --replace --buffer-size 64k
		ktrail destroy new
		expect_failure 1 'holds no session' ktrail recover -o none
		;;
	esac
}

host_reserve_mem_keeps_the_last_events_until_replaced() {
	crash_guest boots_reserve_mem \
		--append 'nokaslr reserve_mem=16M:2M:trace ktrail.persistent=trace'
	check reserved flight 1 task
}

boots_in_turn() {
	crash_in_turn nmi task reset
}

host_memmap_and_hypervisor_dumps_keep_the_last_events_on_6_1() {
	crash_guest boots_in_turn --kernel 6.1 --dump-on-panic dump --append "$MEMMAP"
	check_in_turn reserved nmi task reset
	check_in_turn hypervisor nmi task reset
	rm -f dump?
}

host_kdump_and_makedumpfile_keep_the_last_events_on_6_12() {
	check_kdump 6.12
}

# By default the kdump kernel starts before any panic notifier has run.
boots_kdump_from_nmi() {
	if [[ -e /proc/vmcore ]]; then
		save vmcore
		makedumpfile -E -d 31 /proc/vmcore elf.dump >/dev/null
		return
	fi
	load_kdump_kernel
	load_test_module
	begin flight --overwrite --buffer-size 64k
	die_by panic_in_nmi
}

host_kdump_needs_no_panic_hook() {
	crash_guest boots_kdump_from_nmi --memory 512M --append crashkernel=192M
	check vmcore flight 1 nmi unnoted
	save elf elf.dump
	check elf flight 1 nmi unnoted
}

boots_warning() {
	((KTRAIL_BOOT == 2)) || warn_then_panic
}

host_warning_then_panic_keeps_both_in_a_hypervisors_dump() {
	crash_guest boots_warning --dump-on-panic dump "${EXPECT_WARNING[@]}"
	save hypervisor dump
	rm -f dump
	check_warn_then_panic hypervisor
}

boots_warning_with_kdump() {
	if [[ -e /proc/vmcore ]]; then
		save vmcore
		return
	fi
	load_kdump_kernel
	warn_then_panic
}

host_warning_then_panic_keeps_both_with_kdump() {
	crash_guest boots_warning_with_kdump --memory 512M \
		--append crashkernel=192M "${EXPECT_WARNING[@]}"
	check_warn_then_panic vmcore
}
