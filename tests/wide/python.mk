WIDE_PACKAGES += python3-dev
