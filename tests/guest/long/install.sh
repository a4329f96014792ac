# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# timeout: 3600
# From packages, or a clone, to the trace of a crash on a real Debian system.

# shellcheck source=tests/guest/support/debian.sh
. "$ROOT/tests/guest/support/debian.sh"

# What Debian itself writes, and the key that DKMS makes for all modules.
NOT_OURS='^/(tmp|run|var/(tmp|log|cache))/|^/var/lib/(systemd|dpkg|private)'
NOT_OURS+='|^/var/lib/dkms/mok\.|^/lost\+found|^/etc/(machine-id|\.)|^/var/\.updated'
# Directories that other software uses too.
SHARED='/(man[15]|bash-completion|completions|lib/systemd(/system)?|libexec|doc|updates)$'

# reaches STEP KERNEL-ARGUMENTS
reaches() {
	debian_boot "$2"
	[[ $(<step) == "$1" ]] || fail "the guest stopped at $(<step): $(tail -n 40 log)"
}

check_leftovers() {
	LC_ALL=C sort files.after | LC_ALL=C comm -13 files.before - |
		grep -Ev '^/var/lib/ktrail(/(crashes(/crash-0001.*)?|sessions(/web-.*)?))?$' >new
	assert_eq "$(sed -n /ktrail/p new)" '' 'left behind'
	assert_eq "$(grep -Ev "$NOT_OURS|$SHARED" new || true)" '' 'left behind'
}

# The second boot takes the arguments that 'ktrail doctor' gave in the first.
main_job() {
	echo "$1" >step
	reaches crash ''
	reaches finished "$(grep -m1 -o 'memmap=.*' doctor)"

	decode store/crashes/crash-0001 >text
	grep -q 'sched_process_exec: .*/tmp/last-words' text
	assert_match 'kernel_panic: .*sysrq triggered crash' "$(tail -n 1 text)"
	assert_match '"before".*"after"' "$(decode store/sessions)"
	check_leftovers
	rm disk
}

host_packages_keep_a_crash_and_purge_cleanly() {
	debian_fetch
	"$ROOT/scripts/setup" lintian:lintian
	env -u MAKEFLAGS make -C "$ROOT" deb BUILD="$PWD/build" >/dev/null
	mv build/*.deb .
	lintian --fail-on error,warning ./*.deb
	debian_disk true
	main_job install_packages
}

# Natively, and through root for a user whose clone it is.
clone_and_install() {
	local release

	release=$(ls root/lib/modules)
	git clone -q "file://$ROOT" root/root/ktrail
	chmod 755 root/root
	chown -R nobody root/root/ktrail
	mount --bind /dev root/dev
	mount --bind /proc root/proc
	chroot root env -i HOME=/root PATH=/usr/sbin:/usr/bin make -sC /root/ktrail \
		-j"$(nproc)" install KDIR="/lib/modules/$release/build" CFLAGS=-O0
	umount root/dev root/proc
	! find root/root/ktrail -user root | grep .
}

host_clone_keeps_a_crash_and_uninstalls_cleanly() {
	debian_fetch
	debian_disk clone_and_install
	main_job enable_recorder
}
