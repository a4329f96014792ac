# SPDX-License-Identifier: GPL-2.0
# Builds fan.ko against the ktrail in KTRAIL, whose module must be built first.

KDIR	?= /lib/modules/$(shell uname -r)/build
KTRAIL	?= $(abspath ../../..)
RELEASE	 = $(shell cut -d'"' -f2 $(KDIR)/include/generated/utsrelease.h)
SYMBOLS	?= $(KTRAIL)/build/module/$(RELEASE)/Module.symvers

.PHONY: modules clean
modules clean:
	$(MAKE) -C $(KDIR) M=$(CURDIR) KTRAIL=$(KTRAIL) \
		KBUILD_EXTRA_SYMBOLS=$(SYMBOLS) $@
