WIDE_PACKAGES += mmdebstrap lintian debian-archive-keyring

test-wide-package test-wide-older_glibc: package
