# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Programs that cannot be installed, because they belong to another release or
# would hook into the host's boot. Each is unpacked into $CACHE/tools/NAME with
# all its libraries, and starts through the dynamic loader that came with them.

# tool_wrap_in_place TOOL-ROOT PATH...
#
# Replace each program under PATH with a script, so that programs which start
# one another (gcc, cc1, as) all get TOOL-ROOT's libraries.
tool_wrap_in_place() {
	local lib=$1/usr/lib/x86_64-linux-gnu file
	shift

	find "$@" -type f -executable ! -name '*.so*' | sort | while read -r file; do
		[[ $(readelf -l "$file" 2>/dev/null) == *INTERP* ]] || continue
		mv "$file" "$file.elf"
		cat >"$file" <<-END
			#!/bin/sh
			exec "$lib/ld-linux-x86-64.so.2" --library-path "$lib" \\
			--argv0 "\$0" "$DEST/$file.elf" "\$@"
		END
		chmod +x "$file"
	done
}

# tool_unpack RELEASE SUITE SKIP PACKAGE...
#
# SKIP is a regular expression for dependencies that are not worth fetching.
tool_unpack() {
	local release=$1 suite=$2 skip=$3 dir
	local -a packages
	shift 3

	apt_refresh "$release"
	mapfile -t packages < <(apt_depends "$release" "$suite" "$@" |
		grep -Ev "^($skip)=")
	((${#packages[@]})) || die "Debian $release has no installable $*"

	mkdir -p usr/{bin,sbin,lib,libexec}
	apt_unpack "$release" "${packages[@]}"
	for dir in bin sbin lib; do
		[[ ! -d $dir ]] || cp -al --remove-destination "$dir" usr/
	done
	tool_wrap_in_place "$DEST" usr/{bin,sbin,libexec}
}

tool_unpack_checkpatch() {
	apt_refresh bookworm
	apt_unpack bookworm linux-source-6.12
	tar -xf usr/src/linux-source-6.12.tar.xz --strip-components=2 \
		--occurrence \
		linux-source-6.12/scripts/{checkpatch.pl,spelling.txt} \
		linux-source-6.12/scripts/const_structs.checkpatch
	rm -r usr
}

# tool_unpack_qemu x86|arm
tool_unpack_qemu() {
	tool_unpack bookworm bookworm-backports \
		'adduser|debconf|passwd|ipxe-qemu|libpam.*' "qemu-system-$1"
}

# tool_fetch NAME
tool_fetch() {
	case $1 in
	qemu)
		cached tools/qemu tool_unpack_qemu x86
		;;
	qemu-arm)
		cached tools/qemu-arm tool_unpack_qemu arm
		;;
	kexec)
		cached tools/kexec tool_unpack bookworm '' debconf kexec-tools
		;;
	gcc14)
		cached tools/gcc14 tool_unpack trixie '' 'lib[a-z]*san[0-9]+' \
			gcc-14 libelf1t64 libssl3t64 libdw1t64
		;;
	babeltrace21)
		cached tools/babeltrace21 tool_unpack trixie '' debconf babeltrace2
		;;
	checkpatch)
		cached tools/checkpatch tool_unpack_checkpatch
		;;
	*)
		die "no tool is called '$1'"
		;;
	esac
}
