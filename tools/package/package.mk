# `make package [ARCH=aarch64]`: a tarball and a .deb that need only glibc 2.28.

.PHONY: package package-deps
package-deps:
	@.ci/install-missing gcc default-jdk-headless=javac debian-archive-keyring $(CROSS_COMPILER)
	@tools/package/sysroot.sh $(ARCH) >/dev/null

CROSS_COMPILER = $(if $(filter $(ARCH),$(shell uname -m)),,gcc-$(subst _,-,$(ARCH))-linux-gnu)

package:
	+@MAKE='$(MAKE)' tools/package/build.sh $(ARCH) build/package/$(ARCH)
	@tools/package/archive.sh $(ARCH) $(VERSION) build/package/$(ARCH)/tree build
