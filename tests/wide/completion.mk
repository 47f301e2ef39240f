WIDE_PACKAGES += zsh fish
