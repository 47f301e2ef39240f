# Another processor: aarch64.sh on an emulated machine, and tests/wide/aarch64.c under qemu-user.

WIDE_TESTS := test-platform-aarch64 $(WIDE_TESTS)
WIDE_PACKAGES += g++-aarch64-linux-gnu qemu-system-arm qemu-user mmdebstrap cpio

build/tests/platforms/guest: build/obj/test/tests/platforms/guest.o build/obj/test/support.a
	@mkdir -p $(@D)
	$(CC) $^ $(TEST_LIBS) -o $@

$(PROGRAMS)/parts/unprotected_split: demo/split.c
	$(BUILD_PROGRAM) -mbranch-protection=none

$(PROGRAMS)/parts/wide_vectors: tests/platforms/wide_vectors.c
	$(BUILD_PROGRAM) -march=armv8-a+sve

.PHONY: package-aarch64 test-platform-aarch64
package-aarch64:
	@$(MAKE) --no-print-directory -s package ARCH=aarch64

test-wide-aarch64: package-aarch64

test-platform-aarch64: package-aarch64
	@tests/platforms/aarch64.sh
