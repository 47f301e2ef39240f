WIDE_PACKAGES += lld mold libgmp-dev libx264-dev ruby
