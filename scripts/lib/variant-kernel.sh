# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Headers for kernels that are configured unlike Debian's. They are enough to
# compile a module. No kernel is built, so there is nothing to boot or link to.

# Objtool takes longer to build than all the rest, and only checks objects.
VARIANT_MAKE_ARGUMENTS=(CONFIG_OBJTOOL= KBUILD_MODPOST_WARN=1)

# variant_prepare OPTION=VALUE...: into the working directory.
variant_prepare() {
	local setting value
	local -a make=("${FRESH_MAKE[@]}" -s
		-C "$CACHE/kernels/source" O="$PWD" "${VARIANT_MAKE_ARGUMENTS[@]}")

	printf 'CONFIG_%s\n' EXPERT=y "$@" >wanted
	"${make[@]}" KCONFIG_ALLCONFIG="$PWD/wanted" allnoconfig
	for setting; do
		value=$(sed -n "s/^CONFIG_${setting%=*}=//p" .config)
		[[ ${value:-n} == "${setting#*=}" ]] ||
			die "Linux 6.12 cannot be configured with $setting among: $*"
	done
	"${make[@]}" modules_prepare
	touch Module.symvers
}

# variant_fetch OPTION=VALUE...
#
# Sets KERNEL_BUILD to headers with these settings, and with every other option
# off that can be. $ARCH and $CROSS_COMPILE choose another architecture.
# shellcheck disable=SC2034
variant_fetch() {
	local entry

	entry=kernels/variant-$(cksum <<<"${ARCH-}$*" | cut -d' ' -f1)
	"$ROOT/scripts/setup" flex:flex bison:bison bc:bc gcc-12-plugin-dev:g++
	cached kernels/source kernel_source_unpack
	cached "$entry" variant_prepare "$@"
	KERNEL_BUILD=$CACHE/$entry
}
