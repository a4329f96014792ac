# SPDX-License-Identifier: GPL-2.0
# Test programs that need more than the Makefile's patterns.

# With LIBFUZZER=1, in a BUILD of its own, clang's libFuzzer drives the targets.
FUZZ_DRIVER	:= tests/fuzz/mutate.c
FUZZ_SRC	:= $(filter-out $(FUZZ_DRIVER),$(wildcard tests/fuzz/*.c))
FUZZERS		:= $(FUZZ_SRC:%.c=$(BUILD)/%)

ifdef LIBFUZZER
SANITIZE += -fsanitize=fuzzer
else
$(FUZZERS): $(call objects,san,$(FUZZ_DRIVER))
endif

$(FUZZERS): $(BUILD)/%: $(BUILD)/san/%.o $(SAN_LIB)
	$(link) $(SANITIZE) $(LIBS)

test-programs: $(FUZZERS)

# The ring with real barriers, at full speed.
NATIVE_SRC	:= $(wildcard tests/native/*.c)
NATIVE		:= $(NATIVE_SRC:%.c=$(BUILD)/%)
NATIVE_RING	:= $(call objects,obj,module/ring/ring.c)

$(NATIVE_RING) $(call objects,obj,$(NATIVE_SRC)): \
	INCLUDES += -Itests/native -Imodule/ring

$(NATIVE): $(BUILD)/%: $(BUILD)/obj/%.o $(NATIVE_RING) $(LIB)
	$(link) $(LIBS)

test-programs: $(NATIVE)

# Programs to profile and to probe, in the forms that users have them in.
SUBJECT_DIR	:= $(BUILD)/tests/programs
SUBJECTS	:= $(addprefix $(SUBJECT_DIR)/,profiled profiled-fp profiled-fixed \
			profiled-stripped probed probed-fixed probed-stripped \
			first.so other.so)
build-subject	 = $(call step,CC) $(CC) -std=gnu11 -D_GNU_SOURCE -pthread -I. \
		   $(WARNINGS) -O2 -g -fomit-frame-pointer -Wl,--build-id $(1) -o $@ $<

$(SUBJECT_DIR)/%: tests/guest/programs/%.c
	$(call build-subject,-pie -fPIE)
$(SUBJECT_DIR)/%-fp: tests/guest/programs/%.c
	$(call build-subject,-O0 -fno-omit-frame-pointer)
$(SUBJECT_DIR)/%-fixed: tests/guest/programs/%.c
	$(call build-subject,-no-pie -fno-pie -Xlinker --build-id=none)
$(SUBJECT_DIR)/%-stripped: $(SUBJECT_DIR)/%
	$(call step,STRIP) objcopy --only-keep-debug $< $@.debug && \
		objcopy --strip-all --add-gnu-debuglink=$@.debug $< $@
$(SUBJECT_DIR)/%.so: tests/guest/programs/plugin.c
	$(call build-subject,-shared -fPIC -DNAME=in_$*)

$(filter-out %-stripped,$(SUBJECTS)): lib/util/common.h

.PHONY: subject-programs
subject-programs test-programs: $(SUBJECTS)

# Copied to a guest's own memory, it starts without a request to the host.
$(BUILD)/tests/bin/planted-static: $(call objects,obj,tests/guest/tools/planted.c)
	$(link) -static

guest-programs: $(BUILD)/tests/bin/planted-static

# A QEMU plugin. QEMU supplies its undefined symbols at load time.
BENCH_PLUGIN	:= $(call objects,obj,tests/bench/plugin/watch.c)

$(BENCH_PLUGIN): INCLUDES += -fPIC

$(BUILD)/tests/watch.so: $(BENCH_PLUGIN)
	$(link) -shared $(LIBS)

test-programs: $(BUILD)/tests/watch.so

# The consumer under ThreadSanitizer, for guest/long/consumer_threads.
TSAN_SRC	:= $(call sources,userspace-consumerd metadata \
			$(addprefix lib/,snapshot control trace system util))

$(BUILD)/tsan/%.o: %.c $(BUILD)/flags
	$(compile) -O1 -fsanitize=thread -Wno-tsan

$(BUILD)/ktrail-consumerd-tsan: $(call objects,tsan,$(TSAN_SRC))
	$(link) -fsanitize=thread $(LIBS)

-include $(TSAN_SRC:%.c=$(BUILD)/tsan/%.d)
