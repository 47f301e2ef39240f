WIDE_PACKAGES += musl-tools
