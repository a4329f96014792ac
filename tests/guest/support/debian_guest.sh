# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# What an administrator does at each boot of the guest of long/install.sh. The
# working directory is the host's, and ./step names the function to run.
set -eux -o pipefail
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

STORE=/var/lib/ktrail
UNIT=ktrail-flight-recorder
CONFIG=/etc/ktrail/flight-recorder.conf

check_packages() {
	assert_match '^ktrail/.*: installed' "$(dkms status)"
	assert_match DKMS "$(modinfo -F signer ktrail)"
	assert_match ' [1-9][0-9]{2} generated' "$(ktrail doctor)"
	enable_recorder
}

# Without ktrail-recover, the trace of the crash stays in memory.
configure_release() {
	sed -i 's/^keep_crashes.*/keep_crashes = 3/' $CONFIG
	cp $CONFIG edited.conf
	systemctl mask ktrail-recover
	enable_recorder
}

enable_recorder() {
	systemctl enable --now $UNIT
	assert_match "^flight-recorder: running, overwrite mode, [cn]" "$(ktrail status)"
	ktrail doctor | tee doctor
	echo crash >step
	systemctl poweroff
}

has_new_process() {
	[[ $(systemctl show -P MainPID "$1") != @(0|"$2") ]] &&
		[[ $(ktrail status "$3") == *'consumer pid'* ]]
}

# survives_kill UNIT SESSION
survives_kill() {
	local pid

	wait_for has_new_process "$1" 0 "$2"
	pid=$(systemctl show -P MainPID "$1")
	kill -KILL "$pid"
	wait_for has_new_process "$1" "$pid" "$2"
}

crash() {
	survives_kill $UNIT flight-recorder
	assert_match '^flight-recorder: running.* persistent' "$(ktrail status)"
	assert_match '^ok +reserved memory' "$(ktrail doctor)"
	[[ -e edited.conf ]] && echo upgrade >step || echo after_crash >step
	cp /bin/true /tmp/last-words
	sync
	/tmp/last-words
	echo c >/proc/sysrq-trigger
}

upgrade() {
	local pid

	wait_for has_new_process $UNIT 0 flight-recorder
	pid=$(systemctl show -P MainPID $UNIT)
	echo 'MAKE[0]="cp /mnt/second.ko ktrail.ko"' >/etc/dkms/ktrail.conf
	ktrail create across --overwrite
	ktrail start across
	ktrail mark 'before the upgrade'
	dpkg -i --force-confdef second/*.deb
	rm /etc/dkms/ktrail.conf

	assert_eq "$(systemctl show -P MainPID $UNIT)" "$pid"
	cmp $CONFIG edited.conf
	ktrail mark 'after the upgrade'
	ktrail snapshot across -o across
	ktrail snapshot flight-recorder -o /tmp/incident
	expect_failure 1 'older than this program' ktrail record --profile -o /tmp/t -- true
	assert_match 'module: version 0.1.0 .* is loaded' "$(ktrail doctor)"
	systemctl restart $UNIT
	systemctl unmask ktrail-recover
	echo after_upgrade >step
	systemctl reboot
}

after_upgrade() {
	assert_eq "$(dkms status | wc -l)" 1
	assert_match '^ok +module: version' "$(ktrail doctor)"
	assert_match ' 0 generated' "$(ktrail doctor)"
	assert_match 'keep_crashes = 3' "$(ktrail service show)"
	after_crash
}

after_crash() {
	assert_match "from reserved memory in $STORE/crashes/crash-0001" \
		"$(journalctl -b -u ktrail-recover)"
	assert_match '^flight-recorder: running.* persistent' "$(ktrail status)"

	ktrail create web
	ktrail enable web mark
	ktrail start web
	systemctl start ktrail-consumerd@web
	ktrail mark before
	survives_kill ktrail-consumerd@web web
	ktrail mark after
	ktrail destroy web
	echo after_reboot >step
	systemctl reboot
}

after_reboot() {
	assert_eq "$(ls $STORE/crashes)" crash-0001
	assert_eq "$(ls -A $STORE/snapshots)" ''
	systemctl is-active $UNIT
	if [[ -d /root/ktrail ]]; then
		make -C /root/ktrail uninstall
		rm -r /root/ktrail
	else
		dpkg --purge ktrail ktrail-dkms
	fi
	[[ ! -d /sys/module/ktrail ]] || fail "the module is still loaded"
	! grep -w ktrail /lib/modules/*/modules.dep || fail "modprobe still knows it"
	cp -r $STORE store
	find / -xdev >/tmp/files
	cp /tmp/files files.after
	echo finished >step
	systemctl poweroff
}

"$(<step)"
