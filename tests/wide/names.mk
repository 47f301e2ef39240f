WIDE_PACKAGES += llvm mold dwz
