# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# timeout: 3600
# From packages, or a clone, to the trace of a crash on a real Debian system.

# shellcheck source=tests/guest/support/debian.sh
. "$ROOT/tests/guest/support/debian.sh"
# shellcheck source=tests/guest/support/release.sh
. "$ROOT/tests/guest/support/release.sh"

# What Debian itself writes, and the key that DKMS makes for all modules.
NOT_OURS='^/(tmp|run|var/(tmp|log|cache))/|^/var/lib/(systemd|dpkg|private)'
NOT_OURS+='|^/var/lib/dkms/mok\.|^/lost\+found|^/etc/(machine-id|\.)|^/var/\.updated'
# Directories that other software uses too.
SHARED='/(man[15]|bash-completion|completions|lib/systemd(/system)?|libexec|doc|updates)$'

# reaches STEP KERNEL-ARGUMENTS
reaches() {
	debian_boot "$2"
	assert_step "$1"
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

	check_last_words store/crashes/crash-0001
	check_leftovers
	rm disk
}

# make_packages SOURCE DIR
make_packages() {
	mkdir "$2"
	DEB_BUILD_OPTIONS=noopt env -u MAKEFLAGS make -C "$1" deb BUILD="$PWD/build" >/dev/null
	mv build/*.deb "$2"
}

install_packages() {
	cp -r first root/tmp
	in_root sh -c 'dpkg -i /tmp/first/*.deb'
}

host_packages_keep_a_crash_and_purge_cleanly() {
	debian_fetch
	"$ROOT/scripts/setup" lintian:lintian
	make_packages "$ROOT" first
	lintian --fail-on error,warning first/*.deb
	debian_disk install_packages
	main_job check_packages
	assert_match '"before".*"after"' "$(decode store/sessions)"
}

# Under emulation the upgrade would compile for much of this test's hour. So DKMS builds
# the second module natively, with the manual's line, and the guest's DKMS gets ./second.ko.
install_first_and_build_second() {
	local source

	install_packages
	dpkg-deb -x second/ktrail-dkms_*.deb root/tmp/second
	source=$(basename root/tmp/second/usr/src/*)
	mkdir root/tmp/second/tree
	sed -n "s/^ *echo '\(MAKE.*\)' |$/\1/p" installing.md >root/etc/dkms/ktrail.conf
	in_root dkms build "${source/-//}" -k "$(ls root/lib/modules)" \
		--sourcetree /tmp/second/usr/src --dkmstree /tmp/second/tree
	find root/tmp/second/tree -path '*/module/ktrail.ko' -exec cp {} second.ko ';'
	rm -r root/etc/dkms/ktrail.conf root/tmp/second
}

host_upgrade_keeps_the_recorder_its_settings_and_a_crash() {
	release_build
	need_release
	debian_fetch
	mkdir source
	git -C "$ROOT" archive "$RELEASE_COMMIT" | tar -xC source
	make_packages source first
	make_packages "$ROOT" second
	cp "$ROOT/Documentation/installing.md" .
	export -f install_packages
	debian_disk install_first_and_build_second
	main_job configure_release
	assert_match ' mark: .*"before the upgrade".* mark: .*"after the upgrade"' "$(decode_lossy across)"
}

# Natively, and through root for a user whose clone it is.
clone_and_install() {
	local release

	release=$(ls root/lib/modules)
	git clone -q "file://$ROOT" root/root/ktrail
	chmod 755 root/root
	chown -R nobody root/root/ktrail
	in_root make -sC /root/ktrail -j"$(nproc)" install KDIR="/lib/modules/$release/build" \
		CFLAGS=-O0 KTRAIL_GENERATE=signal
	! find root/root/ktrail -user root | grep .
}

host_clone_keeps_a_crash_and_uninstalls_cleanly() {
	debian_fetch
	debian_disk clone_and_install
	main_job enable_recorder
	assert_match '"before".*"after"' "$(decode store/sessions)"
}
