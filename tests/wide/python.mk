WIDE_PACKAGES += python3-dev python3-greenlet
