# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A real Debian 12 system, with systemd, in a guest that has no network.

# shellcheck source=scripts/lib/common.sh
. "$ROOT/scripts/lib/common.sh"
# shellcheck source=scripts/lib/qemu.sh
. "$ROOT/scripts/lib/qemu.sh"

library_packages() {
	grep -oP '\b[\w.-]+-dev(?=:)' "$ROOT/scripts/setup" | grep -v 'cmocka\|systemtap'
}

# All that ktrail's packages and its build need is there from the start.
debian_packages() {
	echo linux-{image,headers}-amd64 initramfs-tools zstd systemd-sysv udev \
		dkms openssl git build-essential pkg-config
	library_packages
}

# shellcheck disable=SC2016 # mmdebstrap gives its hooks the root as $1
debian_bootstrap() {
	apt_sources bookworm | grep -v backports >sources.list
	mmdebstrap --mode=root --variant=apt --include="$(debian_packages | xargs)" \
		--dpkgopt=force-unsafe-io \
		--setup-hook='cd "$1" && mkdir -p etc/initramfs-tools/conf.d &&
			echo MODULES=list >etc/initramfs-tools/conf.d/small' \
		--setup-hook='cd "$1" && mkdir -p usr/share/initramfs-tools/modules.d &&
			printf "%s\n" virtio_pci virtio_blk ext4 \
				>usr/share/initramfs-tools/modules.d/disk' \
		bookworm root sources.list
}

need_mmdebstrap() {
	((!EUID)) || skip "making a root file system needs root"
	"$ROOT/scripts/setup" mmdebstrap:mmdebstrap e2fsprogs:mke2fs
}

# Sets DEBIAN to the pristine root file system.
debian_fetch() {
	local name

	need_mmdebstrap
	name=debian/$(debian_packages | cksum | cut -d' ' -f1)
	cached "$name" debian_bootstrap
	DEBIAN=$CACHE/$name/root
}

# debian_disk COMMAND...
#
# Make ./disk from the pristine system, as COMMAND changes it in ./root. At each
# boot the guest runs tests/guest/support/debian_guest.sh.
debian_disk() {
	mkdir root upper work
	cp "$ROOT"/tests/guest/{lib.sh,support/debian_guest.sh} .
	export -f debian_prepare in_root
	! declare -F "$1" >/dev/null || export -f "${1?}"
	DEBIAN=$DEBIAN unshare --mount bash -euc 'debian_prepare "$@"' - "$@"
	rm -rf root upper work
}

# in_root COMMAND...: natively, which is much quicker than in the guest.
in_root() {
	mount --bind /dev root/dev
	mount --bind /proc root/proc
	chroot root env -i HOME=/root PATH=/usr/sbin:/usr/bin "$@"
	umount root/dev root/proc
}

debian_prepare() {
	local unit units=root/etc/systemd/system

	mount -t overlay none -o "lowerdir=$DEBIAN,upperdir=upper,workdir=work" root
	echo 'share /mnt 9p trans=virtio,msize=512000 0 0' >root/etc/fstab
	cat >$units/job.service <<-END
		[Unit]
		After=multi-user.target
		RequiresMountsFor=/mnt
		FailureAction=poweroff
		[Service]
		WorkingDirectory=/mnt
		ExecStart=/bin/bash -c 'bash debian_guest.sh &>>log'
	END
	mkdir -p $units/graphical.target.wants
	ln -s ../job.service $units/graphical.target.wants
	for unit in timers.target getty.target e2scrub_reap.service; do
		ln -s /dev/null $units/$unit
	done
	(cd root && find . -xdev | sed -E 's|^\./?|/|' | LC_ALL=C sort) >files.before
	"$@"
	mke2fs -q -t ext4 -d root disk 3G
}

# debian_boot KERNEL-ARGUMENTS: until the guest powers off, through any reboots.
# shellcheck disable=SC2034 # for qemu.sh
debian_boot() {
	local icount=0 KERNEL_IMAGE

	KERNEL_IMAGE=$(echo "$DEBIAN"/boot/vmlinuz-*)
	qemu_select
	qemu_accelerator
	qemu_export share "$PWD"
	"${QEMU[@]}" -smp 2 -m 1536M -initrd "$DEBIAN"/boot/initrd.img-* \
		-drive file=disk,format=raw,if=virtio,cache=unsafe \
		-chardev file,id=console,path=console,append=on -serial chardev:console \
		-append "root=/dev/vda rw console=ttyS0 loglevel=5 mitigations=off tsc=reliable
			clocksource=tsc no_timer_check cryptomgr.notests $1"
}

assert_step() {
	[[ $(<step) == "$1" ]] || fail "the guest stopped at $(<step): $(tail -n 40 log)"
}

# check_last_words TRACE: of the crash that the guests' scripts cause.
check_last_words() {
	decode "$1" >text
	grep -q 'sched_process_exec: .*/tmp/last-words' text
	assert_match 'kernel_panic: .*sysrq triggered crash' \
		"$(grep -v ' kernel_panic_task: ' text | tail -n 1)"
}
