WIDE_PACKAGES += libxml2-utils=xmllint
