# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# LTTng, as a peer in 6.12 guests. Source this after common.sh.
#
# On the host:   lttng_fetch
# In the guest:  lttng_start, then any lttng command, then lttng_stop; or
#                lttng_record for all of it
#
# LTTng can start and record nothing, so count the events in its traces.

# System calls are part of the tracer. The timer probe does not compile.
LTTNG_PROBES=(sched irq x86-irq-vectors block statedump)

lttng_unpack_tools() {
	tool_unpack bookworm '' \
		'perl.*|libperl.*|lib.*-perl|dpkg|tar|usrmerge|init-system-helpers' \
		lttng-tools
	tool_wrap_in_place "$DEST" usr/lib/x86_64-linux-gnu/lttng/libexec
}

# Debian 12's own lttng-modules no longer compile against its kernels.
lttng_build_modules() {
	local modules=lib/modules/$KERNEL_RELEASE source

	apt_refresh trixie
	apt_unpack trixie lttng-modules-dkms
	source=$(echo "$PWD"/usr/src/lttng-modules-*/src)
	sed -i '/^\s*obj-.*tests\/$/d' "$source/Kbuild"
	echo obj-m := lttng-{k,kret,u}probes.o \
		"$(printf 'lttng-probe-%s.o ' "${LTTNG_PROBES[@]}")" \
		>>"$source/probes/Kbuild"
	say "building LTTng's modules, which takes some minutes"
	nice "${FRESH_MAKE[@]}" -s -C "$KERNEL_BUILD" M="$source" CONFIG_LTTNG=m KCFLAGS=-g0 \
		CONFIG_DEBUG_INFO_BTF_MODULES= CONFIG_PAHOLE_VERSION=0 modules

	mkdir -p "$modules"
	find "$source" -name '*.ko' -exec cp -t "$modules" {} +
	cp "$KERNEL_PREFIX/$modules"/modules.{builtin*,order} "$modules"
	depmod -b . "$KERNEL_RELEASE"
	rm -r usr
}

lttng_fetch() {
	kernel_select 6.12
	cached tools/lttng lttng_unpack_tools
	cached "lttng-modules/$KERNEL_RELEASE" lttng_build_modules
}

# lttng_start: load the modules, start the daemon and put lttng on the PATH.
lttng_start() {
	# A guest has another home, and so would look for the cache elsewhere.
	local CACHE=${KTRAIL_VMLINUZ%/kernels/6.12/*}
	local tools=$CACHE/tools/lttng/usr release IFS=,

	release=$(uname -r)
	[[ -d $CACHE/lttng-modules/$release ]] ||
		die "LTTng is not built for $release; call lttng_fetch on the host"
	mkdir -p /run/lttng-bin
	ln -sf "$tools"/bin/lttng{,-sessiond} /run/lttng-bin
	PATH=/run/lttng-bin:$PATH
	export LTTNG_SESSION_CONFIG_XSD_PATH=$tools/share/xml/lttng
	export LTTNG_CONSUMERD64_BIN=$tools/lib/x86_64-linux-gnu/lttng/libexec/lttng-consumerd

	# The daemon looks for its modules in /lib/modules only.
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount sh -ec 'mount --bind "$1$2" "$2"
		exec lttng-sessiond --daemonize --kmod-probes="$3"' - \
		"$CACHE/lttng-modules/$release" "/lib/modules/$release" \
		"${LTTNG_PROBES[*]}"
}

lttng_stop() {
	local pid

	pid=$(</run/lttng/lttng-sessiond.pid)
	kill "$pid"
	while [[ -e /proc/$pid/fd/0 ]]; do
		sleep 0.1
	done
}

# lttng_record DIR EVENT,... COMMAND...
#
# The event "syscalls" stands for all of them. The trace is DIR/kernel.
lttng_record() {
	local dir=$1 events=,$2, status=0
	shift 2

	lttng_start
	lttng -q create peer --output "$(realpath -m "$dir")"
	lttng -q enable-channel --kernel --subbuf-size 1M --num-subbuf 4 kernel
	if [[ $events == *,syscalls,* ]]; then
		lttng -q enable-event --kernel -c kernel --syscall --all
		events=${events/,syscalls,/,}
	fi
	events=${events#,}
	[[ -z $events ]] || lttng -q enable-event --kernel -c kernel "${events%,}"
	lttng -q start
	"$@" || status=$?
	lttng -q destroy
	lttng_stop
	return "$status"
}
