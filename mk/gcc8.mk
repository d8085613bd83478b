# Checks with the compiler and C library of RHEL 8, its readline, and a PCRE2 older than its own.
# micromamba installs them once in GCC8_ROOT; the other libraries are the system's.
.PHONY: check-gcc8 test-gcc8

GCC8_ROOT ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/earl/gcc8
GCC8 := $(GCC8_ROOT)/bin/x86_64-conda-linux-gnu-gcc
GCC8_INCLUDES = -isystem $(GCC8_ROOT)/include -idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu

$(GCC8):
	micromamba create -q -y -p '$(GCC8_ROOT)' -c conda-forge gcc_impl_linux-64=8.5.0 sysroot_linux-64=2.28 pcre2=10.31 readline=7.0

check-gcc8: $(patsubst %.c,$(BUILD)/obj/gcc8/%.ok,$(shell find src lang examples tests tools -name '*.c')) ## Check quickly that GCC 8.5 accepts every C file

$(BUILD)/obj/gcc8/%.ok: %.c | $(GCC8) $(BUILD)/gen/modules.h
	@mkdir -p $(@D)
	@$(GCC8) $(EARL_CFLAGS) $(GCC8_CFLAGS) -Werror -fsyntax-only -Isrc -Ilang -Itests -I$(BUILD)/gen $(GCC8_INCLUDES) $(PYTHON_INCLUDES) \
	  $(call cflags_of,$(CORE_PACKAGES) lua cmocka mpi-c) -MMD -MP -MT $@ -MF $(@:.ok=.d) $<
	@touch $@

# The system's libraries want its newer glibc, which they get when the tests run.
GCC8_LDFLAGS = -L$(GCC8_ROOT)/x86_64-conda-linux-gnu/sysroot/usr/lib64 -L$(GCC8_ROOT)/lib -L/usr/lib/x86_64-linux-gnu \
  -Wl,-rpath,$(GCC8_ROOT)/lib,--allow-shlib-undefined

test-gcc8: $(GCC8) ## Build with GCC 8.5, and run the tests
	$(MAKE) test BUILD='$(BUILD)/gcc8' CC='$(GCC8)' CPPFLAGS='$(GCC8_INCLUDES)' LDFLAGS='$(GCC8_LDFLAGS)' \
	  CFLAGS=-O2 WERROR=1 MPICC=
