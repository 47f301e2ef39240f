WIDE_PACKAGES += llvm mold dwz gcc-aarch64-linux-gnu=aarch64-linux-gnu-gcc libc6-dev-arm64-cross
