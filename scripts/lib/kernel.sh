# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian's kernels, unpacked into the cache. A kernel directory holds:
#
#   vmlinuz                 the image
#   build                   the headers, usable as KDIR
#   lib/modules/RELEASE/    its modules, after depmod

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

# The newest kernel's compiler and kbuild programs need Debian 13's C library.
kernel_unpack_latest() {
	local gcc14=$CACHE/tools/gcc14

	kernel_unpack trixie trixie-backports linux-{image,headers}-amd64
	tool_fetch gcc14
	tool_wrap_in_place "$gcc14" usr/lib/linux-kbuild-*
	sed -i "1i export PATH := $gcc14/usr/bin:\$(PATH)" build/Makefile
}

# kernel_fetch 6.1|6.12|latest
kernel_fetch() {
	case $1 in
	6.1)
		cached kernels/6.1 kernel_unpack bookworm '' \
			linux-{image,headers}-amd64
		;;
	6.12)
		cached kernels/6.12 kernel_unpack bookworm '' \
			linux-{image,headers}-6.12-amd64
		;;
	latest)
		cached kernels/latest kernel_unpack_latest
		;;
	esac
}

# kernel_select 6.1|6.12|latest|PATH
#
# PATH is a kernel directory, a kernel build tree, or an image installed as
# PREFIX/boot/vmlinuz-RELEASE. Sets KERNEL_IMAGE, KERNEL_BUILD, KERNEL_RELEASE
# and KERNEL_PREFIX, which is the directory above lib/modules.
# shellcheck disable=SC2034
kernel_select() {
	local path=$1

	case $1 in
	6.1 | 6.12 | latest)
		kernel_fetch "$1"
		path=$CACHE/kernels/$1
		;;
	esac
	[[ -e $path ]] ||
		die "no kernel '$1'; use 6.1, 6.12, latest or a path"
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
