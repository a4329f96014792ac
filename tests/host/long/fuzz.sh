# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# timeout: 3600
# Each target under libFuzzer.

host_recover() {
	"$ROOT/scripts/fuzz" 1 50000 recover
}

host_repair() {
	"$ROOT/scripts/fuzz" 1 20000 repair
}

host_decode() {
	"$ROOT/scripts/fuzz" 1 10000 decode
}

host_schema() {
	"$ROOT/scripts/fuzz" 1 30000 schema
}

host_filter() {
	"$ROOT/scripts/fuzz" 1 2000000 filter
}

host_live() {
	"$ROOT/scripts/fuzz" 1 300000 live
}

host_units() {
	"$ROOT/scripts/fuzz" 1 2000000 units
}

host_codec() {
	"$ROOT/scripts/fuzz" 1 100000 codec
}

host_columns() {
	"$ROOT/scripts/fuzz" 1 200000 columns
}

host_frames() {
	"$ROOT/scripts/fuzz" 1 10000 frames
}
