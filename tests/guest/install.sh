# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# long: completion doctor_ installed_module lockdown_and missing_module recorder_
# vm: --no-module
# Installing, loading the module, doctor, completion and the recorder's steps.
# long/install.sh does the same on a real Debian system.
# no-debug: it is about user space

# shellcheck source=tests/guest/support/kernel.sh
. "$ROOT/tests/guest/support/kernel.sh"

SHIPPED=$ROOT/scripts/packaging/flight-recorder.conf

staged() {
	flock "$BUILD/.lock" env -u MAKEFLAGS make -s -C "$ROOT" KDIR= "$@"
}

host_install_honours_destdir_and_uninstall_undoes_it() {
	local conf=stage/etc/ktrail/flight-recorder.conf word

	staged install DESTDIR="$PWD/stage" PREFIX=/usr
	assert_eq "$(stage/usr/bin/ktrail --version)" "ktrail $(staged version)"
	assert_match '^Usage: ktrail view' "$(stage/usr/bin/ktrail view --help)"
	assert_match '^ExecStart=/usr/bin/ktrail rescue --config /etc/ktrail/' \
		"$(<stage/usr/lib/systemd/system/ktrail-recover.service)"
	cc -fsyntax-only -Istage/usr/include "$ROOT/Documentation/examples/count-events.c"
	assert_eq "$(grep -rlE '@[A-Z]+@' stage --exclude='ktrail-offline' -I)" ''
	for word in $(ktrail record --help | grep -oP '^ +(-., )?--\K[a-z-]+'); do
		grep -qF -e "\\-\\-${word//-/\\-}" stage/usr/share/man/man1/ktrail.1 ||
			fail "the man page lacks --$word"
	done

	echo 'keep_crashes = 1' >$conf
	staged install DESTDIR="$PWD/stage" PREFIX=/usr
	staged uninstall DESTDIR="$PWD/stage" PREFIX=/usr
	assert_eq "$(find stage -name '*ktrail*' -o -type f | paste -sd" ")" "${conf%/*} $conf"
	assert_eq "$(<$conf)" 'keep_crashes = 1'
}

host_another_prefix_gets_everything() {
	staged install DESTDIR="$PWD/a stage" PREFIX=/opt/tools
	assert_eq "$(find 'a stage' -type f ! -path '*/opt/tools/*')" ''
	cmp "$SHIPPED" 'a stage/opt/tools/etc/ktrail/flight-recorder.conf'
	staged uninstall DESTDIR="$PWD/a stage" PREFIX=/opt/tools
	assert_eq "$(find 'a stage' -name '*ktrail*' -o -type f)" ''
}

host_shipped_configuration_has_every_key_at_its_default() {
	local lists='^(events|triggers) '

	ktrail service show --config "$SHIPPED" >shipped
	assert_eq "$(cut -d' ' -f1 shipped | sort)" \
		"$(grep -o '^[a-z_]\+' "$SHIPPED" | sort -u)"
	assert_eq "$(grep -Ev "$lists" shipped)" \
		"$(ktrail service show --config /dev/null | grep -Ev "$lists")"
}

# Hides whatever of ktrail and its headers the host has installed.
bare_system() {
	[[ ! -d /sys/module/ktrail_test ]] || rmmod ktrail_test
	[[ ! -d /sys/module/ktrail ]] || rmmod ktrail
	for dir in /lib/modules /usr/src; do
		mount -t tmpfs none $dir
	done
	MODULES=/lib/modules/$(uname -r)
	mkdir "$MODULES"
}

installed_system() {
	bare_system
	cp "$KTRAIL_KO" "$MODULES"
	depmod 2>/dev/null
}

as_nobody() {
	cp "$(command -v ktrail)" .
	setpriv --reuid 65534 --regid 65534 --clear-groups ./ktrail "$@"
}

test_missing_module_gets_its_cause_and_cure() {
	bare_system
	expect_failure 1 "is not installed.*linux-headers-.*'make install'" ktrail list
	ktrail doctor >report && fail "doctor found no fault"
	assert_match '^FAIL +module: ktrail.ko is not installed' "$(<report)"

	mkdir /lib/modules/6.1.0-old
	echo updates/ktrail.ko: >/lib/modules/6.1.0-old/modules.dep
	expect_failure 1 'not built for Linux .*, whose headers are missing' ktrail list
	mkdir "$MODULES/build" /usr/src/ktrail-1
	touch "$MODULES/build/Makefile" /usr/src/ktrail-1/dkms.conf
	expect_failure 1 "not built for Linux [^ ]*, so .*; run 'dkms autoinstall'" ktrail list
}

test_installed_module_is_loaded_with_its_parameters() {
	installed_system
	expect_failure 1 'needs root, so use sudo' as_nobody list
	assert_match '^ok +module: installed' "$(as_nobody doctor)"

	mkdir -p /run/modprobe.d
	echo 'options ktrail persistent=16M@0x8000000' >/run/modprobe.d/ktrail.conf
	expect_failure 1 'refuses persistent=16M@0x8000000: the kernel uses' ktrail list
	rm /run/modprobe.d/ktrail.conf
	assert_eq "$(ktrail list sched_switch)" sched_switch
}

test_doctor_tells_what_profiles_and_calls_lack() {
	local limit=/proc/sys/kernel/perf_event_max_sample_rate before

	installed_system
	before=$(<$limit)
	echo 100 >$limit
	echo 0 >/proc/sys/kernel/ftrace_enabled
	ktrail doctor >lacking
	echo "$before" >$limit
	echo 1 >/proc/sys/kernel/ftrace_enabled
	assert_match '^note +profiles: the kernel allows only 100 ' "$(<lacking)"
	assert_match '^note +function calls: switched off' "$(<lacking)"
	ktrail doctor >report
	assert_match '^ok +profiles: by the ' "$(<report)"
	assert_match 'function calls: (through|unknown)' "$(<report)"
}

test_doctor_prescribes_memory_that_is_free() {
	local line address size GRUB_CMDLINE_LINUX=quiet

	installed_system
	ktrail doctor >report
	assert_match '^ok +module: version .*, ABI [0-9]' "$(<report)"
	line=$(grep -o 'GRUB_CMDLINE_LINUX=.*' report)
	eval "$line"
	assert_match '^quiet reserve_mem=16M:2M:ktrail ktrail.persistent=ktrail ' \
		"$GRUB_CMDLINE_LINUX"

	# The same for any user, and for GRUB the dollar keeps one backslash.
	line=$(grep -o 'memmap=.*' report)
	assert_eq "$(as_nobody doctor | grep -o 'memmap=.*')" "$line"
	eval "line=\"$line\""
	[[ $line =~ ^memmap=([0-9]+)M\\\$(0x[0-9a-f]+)\ ktrail.persistent= ]] || fail "$line"
	size=$((BASH_REMATCH[1] << 20)) address=${BASH_REMATCH[2]}
	while IFS='- ' read -r first last _; do
		((address < 0x$first || address + size > 0x$last)) || return 0
	done < <(grep '^[^ ].*System RAM' /proc/iomem)
	fail "$line is not in RAM"
}

test_recorder_snapshots_a_warning_and_stops_without_a_trace() {
	local watcher

	expect_warning 'WARNING: .*ktrail_test'
	installed_system
	sed "s|^directory.*|directory = $PWD/a/b|; s/^cool_down.*/cool_down = 0/
		s/^keep_snapshots.*/keep_snapshots = 1/; s/= 4M/= 64k/" "$SHIPPED" >conf
	ktrail service start --config conf
	load_test_module
	ktrail service watch --config conf &
	watcher=$!
	wait_for 'ktrail status | grep "consumer pid"'
	kill -USR1 $watcher
	wait_for test -d a/b/snapshots/snapshot-0001-signal
	emit warn 1
	wait_for test -d a/b/snapshots/snapshot-0002-kernel_warning
	kill $watcher
	wait $watcher
	ktrail service stop
	ktrail service stop
	assert_eq "$(ls -A a/b/snapshots)" snapshot-0002-kernel_warning
	expect_failure 1 "no session" ktrail status flight-recorder
	keep a/b/snapshots

	printf 'events = mark\nevents = sched_swich\ntriggers = ops' >conf
	expect_failure 1 "mean 'sched_switch'.*conf:2: .*conf:3: " \
		ktrail service start --config conf
}

verify_recorder_snapshots_a_warning_and_stops_without_a_trace() {
	decode snapshots >text
	grep -q ' sched_switch: ' text
	# The other CPU sees the freeze a moment later.
	assert_match ' kernel_warning: ' "$(grep -F "$(grep -oP \
		' kernel_warning: \K\{ cpu_id = . ' text)" text | tail -n 1)"
}

test_recorder_takes_functions_as_events_and_as_triggers() {
	installed_system
	printf '%s\n' 'events = mark, func:vfs_stat*' \
		'triggers = oops, func:vfs_rmdir if ret < 0' \
		'triggers = func:vfs_unlink if ret < 0' >conf
	ktrail service start --config conf
	mkdir -p full/directory
	expect_failure 1 'not empty' rmdir full
	ktrail snapshot flight-recorder -o fired
	ktrail service stop
	keep fired

	echo 'triggers = func:vfs_rmdir if rat < 0' >conf
	expect_failure 1 "mean 'ret'.*conf:1: correct the condition" ktrail doctor --config conf
	printf '%s\n' 'triggers = func:vfs_rmdir' 'triggers = func:vfs_mkdir if ret < 0' >conf
	expect_failure 1 'conf:2: .* has another condition' ktrail doctor --config conf
	echo 'events = kprobe:vfs_read, kprobe:vfs_read' >conf
	expect_failure 1 'given twice.*conf:1: ' ktrail doctor --config conf
	assert_eq "$(</sys/kernel/tracing/dynamic_events)" '' 'probes left'

	printf '%s\n' 'events = func:c*' 'triggers = oops' 'triggers = func:d*' >conf
	expect_failure 1 'the limit is 4096.*conf:3: these triggers' ktrail service start --config conf
}

test_recorder_blames_no_name_for_the_limit_of_sessions() {
	local i

	installed_system
	for i in {1..64}; do
		ktrail create "s$i"
	done
	echo 'events = mark' >conf
	ktrail service start --config conf 2>said && fail 'it started'
	assert_match '64 sessions' "$(<said)"
	assert_eq "$(wc -l <said)" 1 'lines of complaint'
}

verify_recorder_takes_functions_as_events_and_as_triggers() {
	assert_match 'func_exit: .*"vfs_rmdir".* ret = -39' "$(decode fired)"
	assert_match 'snapshot_cause = "func_exit"' "$(<fired/metadata)"
}

# completes LINE CANDIDATE...
completes() {
	local COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDBREAKS=' :=' COMPREPLY

	_ktrail "${1%% *}"
	assert_eq "${COMPREPLY[*]}" "${*:2}" "$1"
}

test_completion_knows_events_and_sessions() {
	installed_system
	# shellcheck source=scripts/packaging/completion.sh
	. "$ROOT/scripts/packaging/completion.sh"
	completes 'ktrail start '
	[[ ! -e /dev/ktrail ]] || fail "a tab loaded the module"

	ktrail create web
	completes 'ktrail doc' doctor
	completes 'ktrail record --dur' --duration
	completes 'ktrail record --format ctf1' ctf1 ctf1-packets
	completes 'ktrail record -e mark,sched_swi' mark,sched_switch
	completes 'ktrail enable --channel c web syscall:getpp' getppid
	completes 'ktrail stop ' web
	completes 'ktrail export trace --format ' jsonl csv perfetto folded
	completes 'ktrail convert trace --codec ' none gzip bzip2 xz zstd
	completes 'ktrail record --clock ' monotonic cycles
	completes 'ktrail record -e latency_wa' latency_wakeup
	completes 'ktrail record -e func:vfs_fsync_r' vfs_fsync_range
	completes 'ktrail record --under vfs_fsync_r' vfs_fsync_range
	completes 'ktrail-consumerd -o trace w' web
}

# The kernel's refusals are real, and last until the guest ends: keep this last.
test_lockdown_and_secure_boot_are_named() {
	local variable=SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c

	need_lockdown
	installed_system
	echo integrity >/sys/kernel/security/lockdown
	expect_failure 1 'kernel lockdown refuses ktrail.ko.*; sign it' ktrail list

	# The guest has no UEFI, so its variable is made up.
	echo 1 >/sys/module/module/parameters/sig_enforce
	mount -t tmpfs none /sys/firmware
	mkdir -p /sys/firmware/efi/efivars
	printf '\6\0\0\0\1' >/sys/firmware/efi/efivars/$variable
	mkdir -p etc/dkms/framework.conf.d
	mount --bind etc /etc
	expect_failure 1 'Secure Boot refuses ktrail.ko.*--import /var/lib/dkms/mok.pub' ktrail list
	printf 'ID=linuxmint\nID_LIKE="ubuntu debian"\n' >/etc/os-release
	expect_failure 1 'mokutil --import /var/lib/shim-signed/mok/MOK.der' ktrail list
	printf 'mok_signing_key=/k\nmok_certificate="/c.der"' >/etc/dkms/framework.conf.d/a.conf
	expect_failure 1 "mokutil --import /c.der'" ktrail list
	umount /etc

	echo confidentiality >/sys/kernel/security/lockdown
	expect_failure 1 "'confidentiality'.*; boot with lockdown=integrity" ktrail list
	ktrail doctor >report && fail "doctor found no fault"
	assert_match '^FAIL +lockdown: ' "$(<report)"
}
