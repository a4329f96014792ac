# SPDX-License-Identifier: GPL-2.0
# User space is built here and the module by Kbuild. See 'make help'.

BUILD	?= build
PKG_CONFIG ?= pkg-config
KDIR	?= /lib/modules/$(shell uname -r)/build
# pkg-config modules, with the oldest usable version where that matters.
PKGS	:= numa uuid json-c>=0.14 zlib libzstd liblzma libkdumpfile>=0.5.0 \
	   libtracefs>=1.6.3 libtraceevent>=1.3 libbpf>=1.0 libelf libdw>=0.188 \
	   libarchive>=3.3.3 babeltrace2>=2.0 glib-2.0>=2.68 libcrypto>=3.0
VERSION	 = $(shell sed -n 's/.*define KTRAIL_VERSION[^"]*"\(.*\)"/\1/p' \
		   include/ktrail/version.h)

PREFIX	?= /usr/local
# Under any other prefix than the system's, nothing is written outside it.
OUTSIDE	 = $(filter-out /usr /usr/local,$(PREFIX:%/=%))
SYSCONFDIR ?= $(OUTSIDE)/etc
MODULEDIR  ?= $(OUTSIDE)/lib/modules
UNITDIR	   ?= $(PREFIX)/lib/systemd/system

# One spelling, because the dependency files record it.
override BUILD := $(patsubst $(CURDIR)/%,%,$(abspath $(BUILD)))
export BUILD
MAKEFLAGS += --no-print-directory --no-builtin-rules

# Run once, and only by a goal that compiles: other goals install the libraries first.
pkg-config = $(shell $(PKG_CONFIG) $(1) '$(subst >=, >= ,$(PKGS))')$(if \
	$(filter 0,$(.SHELLSTATUS)),,$(error \
	development libraries are missing or too old; ktrail needs $(PKGS); \
	on Debian 12 or later, scripts/setup installs them))
PKG_CFLAGS = $(eval PKG_CFLAGS := \
	$(patsubst -I%,-isystem %,$(call pkg-config,--cflags)))$(PKG_CFLAGS)
PKG_LIBS = $(eval PKG_LIBS := $(call pkg-config,--libs))$(PKG_LIBS)

CFLAGS	 ?= -O2 -g
WARNINGS := -Wall -Wextra -Wno-unused-parameter $(if $(WERROR),-Werror)
INCLUDES  = -I. -Iinclude -Iinclude/uapi $(PKG_CFLAGS) \
	    -idirafter /usr/include/libiberty
LIBS	  = -Wl,--as-needed $(PKG_LIBS) -lbz2 -liberty -lm
# Less optimisation, and line numbers only, make the tests quicker to build.
SANITIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all \
	    -fno-omit-frame-pointer

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/$(1)/%.o,$(2))

MAIN_SRC	:= $(wildcard tools/*.c) userspace-consumerd/main.c
CLI_SRC		:= $(wildcard tools/cli/*.c)
LIB_SRC		:= $(filter-out $(MAIN_SRC) $(CLI_SRC), \
			$(call sources,tools userspace-consumerd lib metadata)) \
		   module/filter/filter_program.c
PAGE		:= tools/analysis/page
EXAMPLE_SRC	:= $(wildcard Documentation/examples/*.c)
TEST_TOOL_SRC	:= $(wildcard tests/guest/tools/*.c tests/bench/*.c)
UNIT_SRC	:= $(wildcard tests/unit/test_*.c)
RING_SRC	:= module/ring/ring.c \
		   $(filter-out $(UNIT_SRC),$(wildcard tests/unit/*.c))

LIB		:= $(BUILD)/obj/libktrail.a
CLI_LIB		:= $(BUILD)/obj/libcli.a
SAN_LIB		:= $(BUILD)/san/libktrail.a
TOOLS		:= $(addprefix $(BUILD)/,ktrail ktrail-offline ktrail-consumerd)
EXAMPLES	:= $(patsubst %.c,$(BUILD)/examples/%,$(notdir $(EXAMPLE_SRC)))
TEST_TOOLS	:= $(patsubst %.c,$(BUILD)/tests/bin/%,$(notdir $(TEST_TOOL_SRC)))
UNITS		:= $(UNIT_SRC:%.c=$(BUILD)/%)
MAN_PAGES	:= $(patsubst Documentation/%.in,$(BUILD)/%, \
			$(wildcard Documentation/man/*.in))

ifeq ($(V),1)
step = mkdir -p $(@D) &&
else
step = @printf '  %-7s %s\n' $(1) $@ && mkdir -p $(@D) &&
endif

compile = $(call step,CC) $(CC) -std=gnu11 -D_GNU_SOURCE -pthread $(WARNINGS) \
	  $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
link = $(call step,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ \
       $(filter %.o,$^) $(filter %.a,$^)

.PHONY: all tools module guest-programs test-programs setup demo demo-crash test test-all bench \
	lint format clean help version installable install uninstall deb FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: tools module

tools: $(TOOLS) $(EXAMPLES)

guest-programs: tools $(TEST_TOOLS)

test-programs: $(UNITS)

ifdef KERNEL
module:
	@scripts/setup guest
	@scripts/build-module --kernel '$(KERNEL)' KTRAIL_TESTS=y
else
module:
	@dir=$$(scripts/build-module --kdir '$(KDIR)') && \
		cp "$$dir/ktrail.ko" $(BUILD)/ktrail.ko
endif

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	$(compile)

$(BUILD)/san/%.o: %.c $(BUILD)/flags
	$(compile) $(SANITIZE) -Itests/unit -Imodule/ring -Imodule

# The assembler embeds these, so the compiler does not list them.
$(foreach kind,obj san,$(call objects,$(kind),$(PAGE)/page.c)): \
	$(addprefix $(PAGE)/,page.html page.css) $(wildcard $(PAGE)/*.js)

# Writes a text to the target, but leaves it alone if it has that text.
remember = @mkdir -p $(@D); text='$(subst ','\'',$(1))'; \
	   echo "$$text" | cmp -s - $@ || echo "$$text" >$@

$(BUILD)/flags: FORCE
	$(call remember,$(CC) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZE))

# Rewritten when a source file comes or goes, so no stale object stays linked.
$(BUILD)/sources: FORCE
	$(call remember,$(LIB_SRC) $(CLI_SRC) $(RING_SRC))

$(LIB): $(call objects,obj,$(LIB_SRC))
$(SAN_LIB): $(call objects,san,$(LIB_SRC))
$(CLI_LIB): $(call objects,obj,$(CLI_SRC))
$(LIB) $(SAN_LIB) $(CLI_LIB): $(BUILD)/sources
	$(call step,AR) rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

# From archives, so that each program needs only the libraries that it uses.
$(BUILD)/ktrail: $(BUILD)/obj/tools/ktrail.o
$(BUILD)/ktrail-offline: $(BUILD)/obj/tools/offline.o
$(BUILD)/ktrail-consumerd: $(BUILD)/obj/userspace-consumerd/main.o
$(TOOLS): $(CLI_LIB) $(LIB)
	$(link) $(LIBS)

# An example proves that the UAPI headers are all that a program needs.
$(BUILD)/obj/Documentation/%.o: INCLUDES = -Iinclude/uapi
$(BUILD)/examples/%: $(BUILD)/obj/Documentation/examples/%.o
	$(link)

$(BUILD)/tests/bin/%: $(BUILD)/obj/tests/guest/tools/%.o $(LIB)
	$(link) $(LIBS)

$(BUILD)/tests/bin/%: $(BUILD)/obj/tests/bench/%.o $(LIB)
	$(link) $(LIBS)

$(filter $(BUILD)/tests/unit/test_ring%,$(UNITS)): \
	$(call objects,san,$(RING_SRC))
$(UNITS): $(BUILD)/%: $(BUILD)/san/%.o $(SAN_LIB)
	$(link) $(SANITIZE) $(LIBS) -lcmocka

include tests/rules.mk

$(MAN_PAGES): $(BUILD)/%: Documentation/%.in $(TOOLS) \
	$(addprefix scripts/packaging/,manual flight-recorder.conf)
	$(call step,MAN) EMULATOR='$(EMULATOR)' scripts/packaging/manual $< >$@

installable: $(TOOLS) $(MAN_PAGES) \
	$(if $(wildcard $(KDIR)/include/generated/utsrelease.h),module)

as-owner  = scripts/packaging/as-owner $(BUILD)
installer = $(foreach name,DESTDIR PREFIX SYSCONFDIR MODULEDIR UNITDIR KDIR \
	    VERSION,$(name)='$($(name))') scripts/packaging/install

install:
	@$(as-owner) $(MAKE) installable
	@$(installer) install

uninstall:
	@$(installer) uninstall

deb:
	@scripts/setup $(if $(DEB_ARCH),,build) debhelper:dh dh-dkms:dh_dkms
	@$(as-owner) scripts/packaging/deb $(VERSION) $(DEB_ARCH)

setup demo demo-crash lint:
	@scripts/$@

test:
	@tests/run

test-all:
	@tests/run --all

bench:
	@set -f; tests/bench/run $(ROWS)

format:
	@scripts/lint --fix

clean:
	rm -rf $(BUILD)

version:
	@echo $(VERSION)

help:
	@echo 'make          the programs, and ktrail.ko for the running kernel or KDIR'
	@echo 'make tools    the programs alone'
	@echo 'make module   the module alone; KERNEL=6.1|6.12|latest for a guest kernel'
	@echo 'make install  under PREFIX (/usr/local) and DESTDIR; make uninstall undoes it'
	@echo 'make deb      the Debian packages ktrail and ktrail-dkms, in $(BUILD)/; DEB_ARCH=arm64 cross-builds'
	@echo 'make demo     record a trace in a throwaway guest'
	@echo 'make demo-crash  crash such a guest, and recover its trace'
	@echo 'make test     unit tests and guest tests'
	@echo 'make test-all the same, and the tests that take long'
	@echo 'make bench    cost per event, against other tracers; ROWS=NAME... picks some'
	@echo 'make lint     style and static checks; make format fixes the layout'
	@echo 'make clean    remove $(BUILD)/, where all output goes (BUILD=DIR moves it)'

-include $(shell find $(BUILD)/obj $(BUILD)/san -name '*.d' 2>/dev/null)
