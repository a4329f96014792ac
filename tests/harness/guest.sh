# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Run the files of tests/guest and tests/host: the host parts, and for test_
# functions a boot for each "# vm:" line.

# file_header FILE KEY
file_header() {
	sed -n "s/^# $2: *//p" "$1"
}

# file_functions FILE: the functions that the harness calls, in file order.
file_functions() {
	# shellcheck disable=SC2016 # for the inner shell
	OUT=$RESULTS bash -ec '. "$ROOT/tests/guest/lib.sh"; . "$0" >&2
		shopt -s extdebug
		for f in $(compgen -A function); do declare -F "$f"; done' "$1" |
		sort -k2n | awk '$1 ~ /^((test|verify|host)_|prepare$)/ { print $1 }'
}

# Print the mistakes in a file that would keep a function from ever running.
file_mistakes() {
	local function

	((${#functions[@]})) || echo "it has no test_ or host_ function"
	grep -oE '^(test|verify|host)_\w+ *\(' "$file" | sort | uniq -d |
		sed 's/ *($/ is defined twice/'
	for function in "${functions[@]}"; do
		[[ $name != host/* || $function != test_* ]] ||
			echo "$function needs a guest, so it belongs in tests/guest"
		[[ $function != verify_* ]] || has_function "test_${function#*_}" ||
			echo "$function has no test_${function#*_}"
	done
}

has_function() {
	[[ " ${functions[*]} " == *" $1 "* ]]
}

# host_part FUNCTION
host_part() {
	local TIMEFORMAT="%0R $name/$1"

	{ time limited "${limit:-600}" env OUT="$OUT" "$ROOT/tests/harness/on-host" \
		"$file" "$1" &>>"$OUT.log"; } 2>>"$RESULTS/seconds"
}

# Fetch the kernels that the "# vm:" lines name, outside any time limit: the
# debug kernel takes longer to build than a test may run.
file_fetch_kernels() {
	local kernel status=0

	for kernel in $(file_header "$file" vm | grep -oP -- '--kernel[ =]\K\S+'); do
		# Waiting for a job tests it without disabling set -e inside.
		kernel_fetch "$kernel" &>>"$OUT.log" &
		CHILD=$!
		wait "$CHILD" || status=$?
		CHILD=
	done
	((!status)) || report_fail "$name (fetching a kernel)" "$OUT.log"
}

# file_prepare: run the file's prepare, if it has one that has not run yet.
file_prepare() {
	local OUT

	has_function prepare && ((!prepared++)) || return 0
	OUT=$(mktemp -d "$RESULTS/${name##*/}.prepare.XXX")
	host_part prepare && return
	report_fail "$name (preparing)" "$OUT.log"
	return 1
}

# conclude NAME STATUS: report the test that $OUT belongs to.
conclude() {
	if (($2)) || [[ -e $OUT.failed ]]; then
		report_fail "$1" "$OUT.log"
		return
	elif [[ -e $OUT.skip ]]; then
		report_skip "$1" "$(<"$OUT.skip")"
	else
		report_pass "$1"
	fi
	[[ ${KTRAIL_KEEP-} ]] || rm -rf "$OUT"
}

# kernel_was_quiet BEHAVIOUR: judge that test's share of the console log. With
# an empty name, what came before the first test or after the last.
# shellcheck disable=SC2034 # console_faults reads reboot and expected
kernel_was_quiet() {
	local reboot=0 expected

	expected=$(cat "$dir/expect" "$OUT.expect" 2>/dev/null | paste -sd'|') ||
		true
	awk -v wanted="$1" '{ sub(/\r$/, "") }
		/ktrail-test:/ { test = $0; sub(/.*ktrail-test: */, "", test) }
		test == wanted' "$dir/console" >"$OUT.console"
	[[ $(console_faults "$OUT.console") ]] || return 0
	console_show "$OUT.console" 2>>"$OUT.log"
	return 1
}

guest_judge() {
	local OUT=$dir/$1 status=1

	if [[ -s $OUT.status ]]; then
		status=$(<"$OUT.status")
	elif ((died++)); then
		echo "FAIL: not run, because the guest had died" >>"$OUT.log"
	else
		echo "FAIL: the guest ended before this test did" |
			cat - "$dir/vm.log" >>"$OUT.log"
	fi
	kernel_was_quiet "$1" || status=1
	if ((!status)) && [[ ! -e $OUT.skip ]] && has_function "verify_$1"; then
		host_part "verify_$1" || status=$?
	fi
	conclude "$name/$1$label" "$status"
}

# guest_boot OPTIONS BEHAVIOUR...
guest_boot() {
	local dir label=${1:+ [$1]} died=0 status=0 i test OUT
	local -a options pending=()

	mapfile -t options < <(xargs -r printf '%s\n' <<<"$1")
	for test in "${@:2}"; do
		report_earlier_pass "$name/$test$label" || pending+=("$test")
	done
	((${#pending[@]})) || return 0
	set -- "${pending[@]}"
	dir=$(mktemp -d "$RESULTS/${name##*/}.XXX")
	(cd "$dir" && mkdir "$@" && touch console expect)
	for i in "${!options[@]}"; do
		case ${options[i]} in
		--expect) echo "${options[i + 1]-}" ;;
		--expect=*) echo "${options[i]#*=}" ;;
		esac
	done >"$dir/expect"

	limited 0 "$ROOT/scripts/vm" --share "$dir" --console "$dir/console" \
		--timeout $((900 + ${limit:-0})) "${options[@]}" -- \
		ROOT="$ROOT" BUILD="$BUILD" \
		KTRAIL_SOAK_SECONDS="${KTRAIL_SOAK_SECONDS-}" \
		KTRAIL_SEED="${KTRAIL_SEED-}" \
		"$ROOT/tests/harness/in-guest" "$file" "${limit:-120}" "$@" \
		&>"$dir/vm.log" || status=$?

	[[ ! -e $dir/seconds ]] || cat "$dir/seconds" >>"$RESULTS/seconds"
	for test; do
		guest_judge "$test"
	done
	OUT=$dir/vm
	if ((!died)) && { ! kernel_was_quiet '' || ((status == 124)) ||
		[[ ! -e $dir/finished ]]; }; then
		report_fail "$name (outside any test)$label" "$OUT.log"
		for test; do
			forget_pass "$name/$test$label"
		done
	fi
}

# is_left_out BEHAVIOUR: a "# long:" line has the start of its name, and this is
# a plain run of everything.
is_left_out() {
	local start

	[[ -z $all && -z ${patterns[*]} ]] || return 1
	for start in $(file_header "$file" long); do
		[[ $1 != "$start"* ]] || return 0
	done
	return 1
}

guest_run_file() {
	local file=$1 name limit function options status OUT fetched=0 prepared=0
	local -a functions tests=() boots

	[[ -z $is_debug_pass || -z $(file_header "$file" no-debug) ]] || return 0
	name=${file#"$ROOT"/tests/}
	name=${name%.sh}
	OUT=$RESULTS/${name##*/}
	mapfile -t functions < <(file_functions "$file" 2>"$OUT.log")
	if file_mistakes | grep . >>"$OUT.log"; then
		! selected "tests/$name.sh" || report_fail "$name" "$OUT.log"
		((${#functions[@]})) || return 0
	fi
	limit=$(file_header "$file" timeout)

	for function in "${functions[@]}"; do
		[[ $function != prepare ]] || continue
		selected "tests/$name.sh" || selected "$name/${function#*_}" || continue
		! is_left_out "${function#*_}" || continue
		((built++)) || locked_make guest-programs
		case $function in
		test_*)
			tests+=("${function#*_}")
			;;
		host_*)
			[[ -z $chosen_kernel ]] || continue
			! report_earlier_pass "$name/${function#*_}" || continue
			((fetched++)) || file_fetch_kernels
			file_prepare || return 0
			OUT=$(mktemp -d "$RESULTS/${name##*/}.$function.XXX") status=0
			host_part "$function" || status=$?
			conclude "$name/${function#*_}" "$status"
			;;
		esac
	done

	((${#tests[@]})) || return 0
	file_prepare || return 0
	mapfile -t boots < <(file_header "$file" vm)
	for options in "${boots[@]:-}"; do
		if [[ $chosen_kernel ]]; then
			[[ $options != *--kernel* ]] || continue
			options="--kernel $chosen_kernel${options:+ $options}"
		fi
		guest_boot "$options" "${tests[@]}"
	done
}

# guest_files: those that are likely to take longest come first, so that the lanes
# end together. Each gets a rank, and its size decides between equals.
guest_files() {
	local file size rank

	find "$ROOT"/tests/{guest,host} -maxdepth 2 -name '*.sh' ! -name lib.sh \
		! -path '*/support/*' -printf '%s %p\n' |
		while read -r size file; do
			# Another kernel has to be fetched, and needs its own module.
			rank=$(grep -c '^# vm: --kernel' "$file" || true)
			if [[ $file == */long/* ]]; then
				[[ $all || ${patterns[*]} == *long/* ]] || continue
				rank=$(file_header "$file" timeout)
			fi
			echo "${rank:-120} $size $file"
		done | sort -k1,1rn -k2,2rn | cut -d' ' -f3-
}

# guest_run_all shared|alone: the files of that kind which no lane has taken.
guest_run_all() {
	local file kind built=0
	local -a files

	mapfile -t files < <(guest_files)
	for file in "${files[@]}"; do
		[[ $(file_header "$file" alone) ]] && kind=alone || kind=shared
		if [[ $kind == "$1" ]] &&
			mkdir "$RESULTS/.${chosen_kernel:+chosen}${file//\//-}" 2>/dev/null; then
			TIMEFORMAT="%0R ${file#"$ROOT"/}"
			{ time guest_run_file "$file" 2>&3; } 3>&2 2>>"$RESULTS/seconds"
		fi
	done
}
