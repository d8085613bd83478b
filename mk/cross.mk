# The tests on 64-bit Arm, from a Debian machine of any kind. That takes the packages
# gcc-aarch64-linux-gnu and qemu-user; the libraries for Arm are unpacked into the build folder.
.PHONY: test-aarch64

ARM := $(BUILD)/aarch64
ARM_ROOT := $(abspath $(ARM))-root
ARM_PACKAGES := libc6-dev libopen-trace-format2-dev liblua5.4-dev libpcre2-dev libjansson-dev \
  libarchive-dev libyajl-dev zlib1g-dev libreadline-dev libmicrohttpd-dev libcmocka-dev
ARM_EMULATOR := qemu-aarch64 -cpu cortex-a72 -L $(ARM_ROOT)

$(ARM_ROOT)/complete: mk/cross.mk
	tools/arm-sysroot '$(ARM_ROOT)' $(ARM_PACKAGES)
	touch $@

test-aarch64: $(ARM_ROOT)/complete ## Cross-build for aarch64, and run the tests under qemu-user
	PKG_CONFIG_SYSROOT_DIR='$(ARM_ROOT)' \
	  PKG_CONFIG_LIBDIR='$(ARM_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig:$(ARM_ROOT)/usr/share/pkgconfig' \
	  $(MAKE) test BUILD='$(ARM)' CC='aarch64-linux-gnu-gcc --sysroot=$(ARM_ROOT)' \
	  AR=aarch64-linux-gnu-ar MPICC= EMULATOR='$(ARM_EMULATOR)'
