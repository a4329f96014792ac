# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# timeout: 1800
# Reading at full size, and the manual's recipe for many hosts.

# shellcheck source=tests/guest/support/reading.sh
. "$ROOT/tests/guest/support/reading.sh"

host_many_random_schemas_read_as_written() {
	assert_random_schemas 4 100
}

host_a_million_tasks_take_bounded_memory() {
	local options

	support own_trace schedule seed forks
	repeat-trace seed trace 6000000 2 1 new-tasks
	for options in --top=1 --json; do
		(($(peak_mib ktrail report trace $options) < 381)) || fail "$options took $(<peak) KiB"
	done
	# The page has its timeline besides.
	(($(peak_mib ktrail report trace --html page.html) < 420)) ||
		fail "the page took $(<peak) KiB"
	grep -q 'too many tasks to follow the stalls' page.html
	"$ROOT/scripts/setup" browser
	timeout 120 chromium --headless --no-sandbox --user-data-dir="$PWD/profile" \
		--disable-background-networking --dump-dom "file://$PWD/page.html" >shown
	assert_match '<td[^>]*>task[0-9]+<' "$(grep -o -m 1 '<td[^>]*>task[0-9]*<' shown)"
}

# Such files are too large to unpack in memory, so each is streamed.
host_a_large_packed_chunk_is_streamed() {
	support own_trace schedule seed
	repeat-trace seed trace 4000000 2
	ktrail report --json trace | jq -c 'del(.trace.name)' >plain
	pack trace trace.tar.zst
	(($(TMPDIR=/nonexistent peak_mib ktrail report --json trace.tar.zst) < 60)) ||
		fail "it took $(<peak) KiB"
	jq -c 'del(.trace.name)' output | cmp - plain
}

find_duckdb() {
	command -v duckdb >/dev/null && return
	command -v micromamba >/dev/null || skip 'it needs duckdb, or micromamba to fetch it'
	PATH+=:$(bash -ec '. "$ROOT/scripts/lib/common.sh"
		cached tools/duckdb micromamba create -q -y -p ./env -c conda-forge duckdb-cli
		echo "$CACHE/tools/duckdb/env/bin"')
}

host_the_duckdb_recipe_counts_by_host() {
	local host

	find_duckdb
	mkdir traces exports
	fake traces/web1 hostname=web1 boot_id=a <<-'END'
		0 0 switch idle:0 nginx:1
		1 0 syscall_exit_openat ret=-2
		2 0 syscall_exit_openat ret=-2
		3 0 syscall_exit_read ret=5
	END
	fake traces/web2 hostname=web2 boot_id=b <<-'END'
		0 0 switch idle:0 cron:1
		1 0 mark text=\xff"
		2 0 syscall_exit_read ret=-11
	END
	cp -r "$ROOT/tests/compat/1-ctf1" traces/real
	for host in traces/*; do
		ktrail export "$host" | zstd >"exports/${host#*/}.jsonl.zst"
	done
	sed -n '/^    duckdb /,/^    END$/s/^    //p' "$ROOT/Documentation/exporting.md" |
		sed '1s/duckdb/& -csv/' >recipe
	bash recipe | grep -v '^ktrail-vm,' | diff - <(
		cat <<-'END'
			host,boot_id,task,event,errno,calls
			web1,a,nginx,syscall_exit_openat,2,2
			web2,b,cron,syscall_exit_read,11,1
		END
	)
}
