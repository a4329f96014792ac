# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# What scripts/vm gives a guest: $RUN/guest, which it sees as /run/vm.

# Quote the arguments for the guest's shell, which lacks bash's $'...'.
sh_quote() {
	local word

	for word; do
		printf "'%s' " "${word//\'/\'\\\'\'}"
	done
}

# The guest gets copies, so that a later build cannot change it as it runs.
payload_programs() {
	local dir=$BUILD/module/$KERNEL_RELEASE file
	local -a programs=("$ROOT/scripts/guest/vm-reset")

	mkdir -p "$RUN"/guest/{bin,kmods} "$dir"
	if ((build)); then
		locked_make guest-programs
		"$ROOT/scripts/build-module" --kernel "$kernel" KTRAIL_TESTS=y \
			>/dev/null
	fi
	for file in "$BUILD"/{ktrail{,-offline,-consumerd},examples/*,tests/bin/*}; do
		[[ ! -f $file ]] || programs+=("$file")
	done
	flock "$BUILD/.lock" cp -t "$RUN/guest/bin" "${programs[@]}"
	flock "$dir/.lock" find "$dir" -name '*.ko' \
		-exec cp -t "$RUN/guest/kmods" {} +

	if [[ $append == *crashkernel=* ]]; then
		tool_fetch kexec
		ln -s "$CACHE/tools/kexec/usr/sbin/kexec" "$RUN/guest/bin"
	fi
}

# payload_drivers DIRECTORY MODULE...
#
# Unpack the modules and what they need; print them in the order of loading.
payload_drivers() {
	local file name

	[[ -d $KERNEL_PREFIX/lib/modules/$KERNEL_RELEASE ]] || return 0
	modprobe -C /dev/null -d "$KERNEL_PREFIX" -S "$KERNEL_RELEASE" -a \
		--show-depends "${@:2}" |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r file; do
			name=${file##*/}
			name=${name%.ko*}.ko
			case $file in
			*.xz) xz -dc "$file" ;;
			*.zst) zstd -qdc "$file" ;;
			*.gz) gzip -dc "$file" ;;
			*) cat "$file" ;;
			esac >"$1/$name"
			echo "$name"
		done
}

# payload_config DRIVERS: the settings that scripts/guest/ reads.
payload_config() {
	local module_dir name
	local -a parameters
	local -A config

	module_dir=$(realpath -qe "$KERNEL_PREFIX/lib/modules/$KERNEL_RELEASE") ||
		true
	mapfile -t parameters < <(grep -oE '([^ "]|"[^"]*")+' <<<"$append" |
		sed -n 's/^ktrail\.//p')
	config=(
		[modules]=$1
		[module_dir]=$module_dir
		[run_dir]=$RUN
		[work_dir]=${shares[0]:-$(pwd -P)}
		[load]=$load
		[late_cpus]=$late_cpus
		[visible]=$(sh_quote "$(pwd -P)" "$ROOT" "$BUILD" "$CACHE" \
			"${KERNEL_IMAGE%/*}")
		[shares]=$(sh_quote "${shares[@]}")
		[parameters]=$(sh_quote "${parameters[@]}")
		[command]=$(sh_quote "${command[@]}")
	)
	for name in "${!config[@]}"; do
		echo "$name=$(sh_quote "${config[$name]}")"
	done
	echo "export KTRAIL_VMLINUZ=$(sh_quote "$KERNEL_IMAGE")"
	echo "export KTRAIL_SLOWDOWN=$slowdown"
	((!icount)) || echo "export KTRAIL_ICOUNT=1"
}

payload_initrd() {
	local dir=$RUN/initrd drivers

	mkdir -p "$dir"/{bin,modules} "$CACHE"
	cp "$(command -v busybox)" "$dir/bin/busybox"
	cp "$ROOT"/scripts/guest/{init,main} "$dir"
	drivers=$(payload_drivers "$dir/modules" \
		virtio_pci virtio_console 9pnet_virtio 9p overlay)
	payload_config "$drivers" >"$dir/config"
	(cd "$dir" && find . | cpio --quiet -o -H newc -R 0:0) >"$RUN/guest/initrd"
}
