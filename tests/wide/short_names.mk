WIDE_PACKAGES += rustc gdc=gdc
