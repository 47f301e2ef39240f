WIDE_PACKAGES += mmdebstrap debian-archive-keyring

test-wide-package test-wide-older_glibc: package
