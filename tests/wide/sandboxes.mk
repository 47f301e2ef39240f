WIDE_PACKAGES += valgrind qemu-user runsc
