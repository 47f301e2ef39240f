#!/bin/bash
# Packs the tree that build.sh laid out, as a tarball and as a .deb.
#     archive.sh ARCH VERSION TREE OUTPUT_FOLDER
set -euo pipefail
arch=$1 version=$2 tree=$3 output=$4
here=$(realpath "$(dirname "$0")")
maintainer=${MAINTAINER:-The sampler authors <>}
debian_arch=$(cat "$("$here/sysroot.sh" "$arch")/architecture")
name=sampler-$version-linux-$arch
deb=$output/sampler_${version}_$debian_arch.deb
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
umask 022

cp -a "$tree" "$stage/$name"
tar -czf "$output/$name.tar.gz" -C "$stage" --sort=name --owner=0 --group=0 --numeric-owner "$name"

mkdir -p "$stage/deb/DEBIAN"
mv "$stage/$name" "$stage/deb/usr"
(
    cd "$stage/deb"
    mv usr/share/zsh/{site-functions,vendor-completions} # where Debian's zsh looks
    gzip -9n usr/share/man/man1/*
    "$arch-linux-gnu-strip" --remove-section=.comment usr/bin/sampler
    find usr/lib -type f -exec chmod 644 {} +
    install -D -m 644 "$here/lintian-overrides" usr/share/lintian/overrides/sampler
    [ -n "${MAINTAINER:-}" ] || cat >>usr/share/lintian/overrides/sampler <<END

# The project has no mail address. Whoever publishes the package gives theirs in MAINTAINER.
malformed-contact Maintainer *
bogus-mail-host-in-debian-changelog *
END
    gzip -9n >usr/share/doc/sampler/changelog.gz <<END
sampler ($version) unstable; urgency=medium

  * CHANGELOG.md, in this folder, lists what is new and how to upgrade.

 -- $maintainer  $(date -uR -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END
    echo "libsampler ${version%%.*} sampler (>= $version)" >DEBIAN/shlibs
    find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums
    echo 'activate-noawait ldconfig' >DEBIAN/triggers
    cat >DEBIAN/control <<END
Package: sampler
Version: $version
Architecture: $debian_arch
Maintainer: $maintainer
Installed-Size: $(du -sk usr | cut -f1)
Depends: libc6 (>= 2.28)
Suggests: libdebuginfod1
Section: devel
Priority: optional
Description: sampling profiler for CPU time, memory and locks
 Shows where a program spends its time, allocates memory and waits for locks.
 It needs no root, no frame pointers and no rebuild.
END
)
# Debian's dpkg reads zstd, which is Ubuntu's default, only from Debian 12.
dpkg-deb --build --root-owner-group -Zxz "$stage/deb" "$deb" >/dev/null
printf '%s\n' "$output/$name.tar.gz" "$deb"
