# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernels that guests boot, in the cache. A kernel directory holds:
#
#   vmlinuz                 the image
#   build                   the headers, usable as KDIR
#   lib/modules/RELEASE/    its modules, after depmod

# shellcheck source=scripts/lib/debug-kernel.sh
. "$ROOT/scripts/lib/debug-kernel.sh"
# shellcheck source=scripts/lib/variant-kernel.sh
. "$ROOT/scripts/lib/variant-kernel.sh"

# kernel_unpack RELEASE SUITE META-PACKAGE...
kernel_unpack() {
	local release=$1 suite=$2 version
	local -a packages
	shift 2

	apt_refresh "$release"
	mapfile -t packages < <(apt_depends "$release" "$suite" "$@" |
		grep -E '^linux-(image|binary|modules|headers|kbuild|base)-[0-9]')
	((${#packages[@]})) || die "Debian $release has no installable $*"
	apt_unpack "$release" "${packages[@]}"

	[[ -d lib ]] || ln -s usr/lib lib
	version=$(basename lib/modules/*)
	ln -s "usr/src/linux-headers-$version" build
	ln -s "$(find . -type f -name 'vmlinuz*' -print -quit)" vmlinuz
	sed -i "s|\([ =]\)/usr/src/|\1$DEST/usr/src/|" build/Makefile
	depmod -b . "$version"
}

# kernel_source_unpack: Linux 6.12, into the working directory.
kernel_source_unpack() {
	apt_refresh bookworm
	apt_unpack bookworm linux-source-6.12
	tar -xf usr/src/linux-source-6.12.tar.xz --strip-components=1 \
		--exclude='drivers/gpu/*.[ch]' --exclude='*.dts*' --exclude='*.rst'
	rm -r usr/src usr/share
}

# The newest kernel's compiler and kbuild programs need Debian 13's C library.
kernel_unpack_latest() {
	local gcc14=$CACHE/tools/gcc14

	kernel_unpack trixie trixie-backports linux-{image,headers}-amd64
	tool_fetch gcc14
	tool_wrap_in_place "$gcc14" usr/lib/linux-kbuild-*
	sed -i "1i export PATH := $gcc14/usr/bin:\$(PATH)" build/Makefile
}

# The kbuild programs must be the host's. The guest gets a shell of its own.
kernel_unpack_arm64() {
	local kbuild

	kernel_unpack bookworm+arm64 '' linux-{image,headers}-6.12-arm64
	apt_unpack bookworm+arm64 busybox-static
	kbuild=$(basename usr/lib/linux-kbuild-*)
	rm -r "usr/lib/$kbuild"
	apt_refresh bookworm
	apt_unpack bookworm "$kbuild"
}

# kernel_fetch NAME: sets KERNEL_DIR, to nothing if there is no such name.
kernel_fetch() {
	local entry=$1
	local -a how

	KERNEL_DIR=
	case $1 in
	6.1) how=(kernel_unpack bookworm '' linux-{image,headers}-amd64) ;;
	6.12) how=(kernel_unpack bookworm '' linux-{image,headers}-6.12-amd64) ;;
	rt) how=(kernel_unpack bookworm '' linux-{image,headers}-6.12-rt-amd64) ;;
	latest) how=(kernel_unpack_latest) ;;
	arm64)
		"$ROOT/scripts/setup" gcc-12-aarch64-linux-gnu:aarch64-linux-gnu-gcc-12
		how=(kernel_unpack_arm64)
		;;
	debug)
		entry=debug-$(debug_kernel_checksum)
		how=(debug_kernel_build)
		;;
	*) return 0 ;;
	esac
	cached "kernels/$entry" "${how[@]}"
	KERNEL_DIR=$CACHE/kernels/$entry
}

# kernel_select NAME|PATH
#
# PATH is a kernel directory, a kernel build tree, or an image installed as
# PREFIX/boot/vmlinuz-RELEASE. Sets KERNEL_IMAGE, KERNEL_BUILD, KERNEL_RELEASE
# and KERNEL_PREFIX, which is the directory above lib/modules.
# shellcheck disable=SC2034
kernel_select() {
	local path

	kernel_fetch "$1"
	path=${KERNEL_DIR:-$1}
	[[ -e $path ]] ||
		die "no kernel '$1'; use 6.1, 6.12, latest, rt, debug or a path"
	path=$(realpath "$path")
	path=${path%/arch/x86/boot/bzImage}

	if [[ -f $path/vmlinuz ]]; then
		KERNEL_PREFIX=$path
		KERNEL_IMAGE=$(realpath "$path/vmlinuz")
		KERNEL_BUILD=$path/build
	elif [[ -f $path/arch/x86/boot/bzImage ]]; then
		KERNEL_PREFIX=$path
		KERNEL_IMAGE=$path/arch/x86/boot/bzImage
		KERNEL_BUILD=$path
	elif [[ $path == */boot/vmlinuz-* ]]; then
		KERNEL_PREFIX=${path%/boot/*}/
		KERNEL_IMAGE=$path
		KERNEL_BUILD=${KERNEL_PREFIX}usr/src/linux-headers-${path##*/vmlinuz-}
		[[ -d $KERNEL_BUILD ]] ||
			KERNEL_BUILD=${KERNEL_PREFIX}lib/modules/${path##*/vmlinuz-}/build
	else
		die "$1 is not a kernel; give a build tree, a" \
			"boot/vmlinuz-RELEASE file or a directory with vmlinuz" \
			"and build"
	fi
	[[ -f $KERNEL_BUILD/include/generated/utsrelease.h ]] ||
		die "kernel $1 has no headers in $KERNEL_BUILD; install them there"
	KERNEL_RELEASE=$(kernel_release "$KERNEL_BUILD")
}

# kernel_release KDIR
kernel_release() {
	cut -d'"' -f2 "$1/include/generated/utsrelease.h"
}
