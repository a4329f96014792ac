# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# timeout: 1800
# The unit tests of the encoder, the ring and the metadata, built for s390x and run
# under qemu-user. The Babeltraces that they start are the host's.

unpack_libraries() {
	local state=$CACHE/apt/bookworm-s390x

	mkdir -p "$state"/{lists/partial,cache/archives/partial,empty}
	apt_sources bookworm | sed 's/arch=amd64/arch=s390x/' >"$state/sources.list"
	apt_in bookworm-s390x apt-get -o APT::Architecture=s390x -qq update
	apt_unpack bookworm-s390x -oAPT::Architecture=s390x libcmocka{0,-dev} \
		libjson-c-dev uuid-dev zlib1g-dev lib{bz2,lzma,ssl,zstd}-dev libiberty-dev
}

# What these tests need of the library. The rest needs many more packages.
portable_sources() (
	cd "$ROOT" && printf "%s\n" metadata/*.c \
		lib/{trace,util}/*.c \
		tools/recover/{salvage,dead_ring,dead_packet,ring_end}.c |
		grep -vE '/(pack|unpacker).c' | xargs
)

# passes_on_s390x PROGRAM...
passes_on_s390x() {
	local root libraries program

	# shellcheck source=scripts/lib/common.sh
	. "$ROOT/scripts/lib/common.sh"
	"$ROOT/scripts/setup" gcc-12-s390x-linux-gnu:s390x-linux-gnu-gcc-12 \
		libc6-dev-s390x-cross:s390x-linux-gnu-gcc-12 qemu-user:qemu-s390x
	cached libraries/s390x unpack_libraries
	root=$CACHE/libraries/s390x
	libraries=$root/usr/lib/s390x-linux-gnu

	BUILD=$BUILD/s390x
	for program in "${@/#/$BUILD/tests/unit/}"; do
		locked_make CC=s390x-linux-gnu-gcc-12 AR=s390x-linux-gnu-ar \
			CFLAGS=-O1 SANITIZE= LIB_SRC="$(portable_sources)" \
			PKG_CFLAGS="-isystem $root/usr/include -isystem $root/usr/include/s390x-linux-gnu -idirafter $root/usr/include/libiberty" \
			PKG_LIBS="-L$libraries -l:libjson-c.a -l:libuuid.a $(echo -l:lib{z,bz2,lzma,zstd}.a)" \
			"${program#"$ROOT"/}"
		assert_match 'big endian' "$(readelf -h "$program")"
		qemu-s390x -L /usr/s390x-linux-gnu -E LD_LIBRARY_PATH="$libraries" \
			"$program"
	done
}

host_encoder() {
	passes_on_s390x test_bitfield test_declaration
}

host_ring() {
	passes_on_s390x test_ring test_ring_{random,nesting,crash}
}

host_metadata() {
	passes_on_s390x test_schema test_tsdl
}
