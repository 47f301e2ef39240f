WIDE_PACKAGES += nginx-light curl
