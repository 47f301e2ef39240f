WIDE_PACKAGES += mmdebstrap
