# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Build a kernel with the run-time checks of debug.config from Debian's source.

DEBUG_CONFIG=$ROOT/scripts/lib/debug.config

# KASAN checks modules, and the parts of the kernel that ktrail lends memory to.
# Checking the rest, lockdep above all, would only slow the guest down.
DEBUG_CHECKED=(
	kernel/{trace,events}
	kernel/{workqueue,irq_work,tracepoint,notifier,cpu,smp,panic}.c
	kernel/{locking/{mutex,spinlock},rcu/tree,sched/build_utility,time/timer}.c
	lib/{vsprintf,string,list_debug,usercopy,strncpy_from_user}.c
	fs/{select,eventpoll,file_table}.c mm/{util,maccess,vmalloc}.c
)

debug_kernel_checksum() {
	{ grep ^CONFIG "$DEBUG_CONFIG" && echo "${DEBUG_CHECKED[*]}"; } |
		cksum | cut -d' ' -f1
}

debug_kernel_source() {
	local part

	kernel_source_unpack
	for part in "${DEBUG_CHECKED[@]}"; do
		[[ -e $part ]] || die "this kernel has no $part"
		if [[ -d $part ]]; then
			echo 'KASAN_SANITIZE := y' >>"$part/Makefile"
		else
			echo "KASAN_SANITIZE_$(basename "$part" .c).o := y" \
				>>"${part%/*}/Makefile"
		fi
	done

	# Fault injection does not reach per-CPU allocations by itself.
	sed -i -e '/^#include <linux\/err.h>$/a #include <linux/fault-inject.h>' \
		-e '/^\tgfp = current_gfp_context(gfp);$/a \
		if (should_fail_alloc_page(gfp, 0)) return NULL;' mm/percpu.c
	grep -q should_fail mm/percpu.c || die "cannot adapt mm/percpu.c"
}

# UBSAN is for the modules that are built against this kernel.
debug_kernel_make() {
	KASAN_SANITIZE=n "${FRESH_MAKE[@]}" -s UBSAN_SANITIZE=n "$@"
}

debug_kernel_configure() {
	local lost

	debug_kernel_make tinyconfig >/dev/null
	scripts/kconfig/merge_config.sh -m .config "$DEBUG_CONFIG" >/dev/null
	debug_kernel_make olddefconfig
	lost=$(
		grep '^CONFIG.*[^n]$' "$DEBUG_CONFIG" | grep -vxFf .config
		sed -n 's/=n$/=y/p' "$DEBUG_CONFIG" | grep -xFf .config
	) || true
	[[ -z $lost ]] || die "this kernel does not follow $DEBUG_CONFIG in: $lost"
}

# debug_kernel_install DIRECTORY: in the layout that kernel.sh describes.
debug_kernel_install() {
	debug_kernel_make bzImage modules
	debug_kernel_make modules_install INSTALL_MOD_PATH="$1"
	debug_kernel_make run-command \
		KBUILD_RUN_COMMAND="scripts/package/install-extmod-build $1/build"
	cp .config "$1/build"
	cp arch/x86/boot/bzImage "$1/vmlinuz"
	rm "$1"/lib/modules/*/build
}

# The objects stay until the end, so that an interrupted build carries on.
debug_kernel_build() {
	local target=$PWD objects

	objects=kernels/debug-objects-$(debug_kernel_checksum)
	"$ROOT/scripts/setup" flex:flex bison:bison bc:bc lz4:lz4
	cached "$objects" debug_kernel_source
	say "building the debug kernel, once; it takes up to half an hour of CPU"
	cd "$CACHE/$objects" || exit
	debug_kernel_configure
	debug_kernel_install "$target"
	rm -rf "${CACHE:?}/$objects"
}
