# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Choose a QEMU and an accelerator, and describe the machine in the array QEMU.

# Emulated, byte-wise string instructions and AVX are slower than what they replace.
QEMU_SLOW_FEATURES=erms=off,fsrm=off,avx=off,avx2=off,xsave=off

qemu_major() {
	"$1" --version 2>/dev/null |
		sed -n '1s/.*version \([0-9]*\).*/\1/p' | grep . || echo 0
}

qemu_select() {
	local dir=$CACHE/tools/qemu

	QEMU=("${KTRAIL_QEMU:-qemu-system-x86_64}")
	if [[ -z ${KTRAIL_QEMU-} ]] && (($(qemu_major "${QEMU[0]}") < 10)); then
		# Waiting for a job tests it without disabling set -e inside.
		tool_fetch qemu &
		if wait $!; then
			QEMU=("$dir/usr/bin/qemu-system-x86_64"
				-L "$dir/usr/share/qemu" -L "$dir/usr/share/seabios")
			export QEMU_MODULE_DIR=$dir/usr/lib/x86_64-linux-gnu/qemu
		else
			say "cannot fetch QEMU 10; trying the installed one"
		fi
	fi
	QEMU_MAJOR=$(qemu_major "${QEMU[0]}")
	((QEMU_MAJOR)) ||
		die "cannot run ${QEMU[0]}; install QEMU or set KTRAIL_QEMU"
	QEMU+=(-nodefaults -no-user-config -display none -nic none
		-kernel "$KERNEL_IMAGE")
}

# /dev/kvm can exist and yet hang its guests, under nested virtualisation above
# all. A kernel that gets as far as looking for its root shows that it works.
qemu_try_kvm() {
	say "trying KVM; the answer is kept in $DEST"
	timeout --foreground -s KILL 8 "${QEMU[@]}" -accel kvm -cpu host -smp 2 \
		-m 512M -no-reboot -serial file:console \
		-append 'console=ttyS0 quiet panic=-1' &>log || true
	if grep -qs 'Unable to mount root' console; then
		echo kvm
	else
		echo tcg
	fi >accel
}

qemu_accelerator() {
	local accel=${KTRAIL_ACCEL-} thread=multi cpu=max,la57=off

	if ((icount)); then
		QEMU+=(-accel tcg -cpu "$cpu" -icount 'shift=0,sleep=off')
		return
	fi
	if [[ -z $accel && -w /dev/kvm ]]; then
		cached kvm-trial qemu_try_kvm
		accel=$(<"$CACHE/kvm-trial/accel")
	fi
	# With parallel CPUs an older QEMU runs stale code after the kernel has
	# patched a tracepoint, and the guest dies of an int3.
	((QEMU_MAJOR >= 10)) || thread=single
	case ${accel:-tcg} in
	kvm) QEMU+=(-accel kvm -cpu host) ;;
	tcg) QEMU+=(-accel "tcg,thread=$thread" -cpu "$cpu,$QEMU_SLOW_FEATURES") ;;
	*) die "KTRAIL_ACCEL is '$accel'; use kvm or tcg" ;;
	esac
}

# qemu_export TAG DIRECTORY [,OPTION]
qemu_export() {
	QEMU+=(-fsdev "local,id=$1,path=${2//,/,,},security_model=none,multidevs=remap${3-}"
		-device "virtio-9p-pci,fsdev=$1,mount_tag=$1")
}

# qemu_port NAME FILE
qemu_port() {
	QEMU+=(-chardev "file,id=$1,path=${2//,/,,},append=on"
		-device "virtserialport,chardev=$1,name=$1")
}

qemu_machine() {
	local i
	local -a cmdline=(
		console=ttyS0 loglevel=5 panic=-1
		# Or the guest may read the HPET for every timestamp.
		tsc=reliable clocksource=tsc
		# A busy host makes the timer look broken.
		no_timer_check
		# Boot time.
		cryptomgr.notests
	)

	# Without noreplace-smp, the kernel rewrites its locks for one CPU and back.
	((!late_cpus)) || cmdline+=(maxcpus=1 noreplace-smp)
	QEMU+=(-smp "$cpus" -m "$memory" -initrd "$RUN/guest/initrd"
		-append "${cmdline[*]}$append"
		-serial "file:$RUN/console"
		-action 'reboot=shutdown,shutdown=pause'
		-chardev "pipe,id=qmp,path=${RUN//,/,,}/monitor"
		-mon 'chardev=qmp,mode=control'
		# Without ioeventfd, output is in its file when write() returns.
		-device 'virtio-serial-pci,ioeventfd=off,max_ports=4')
	qemu_port control "$RUN/monitor.out"
	qemu_port stdout "$RUN/stdout"
	qemu_port stderr "$RUN/stderr"
	qemu_export host / ,readonly=on
	for i in "${!shares[@]}"; do
		qemu_export "share$i" "${shares[i]}"
	done
	QEMU+=("${qemu_args[@]}")
}
