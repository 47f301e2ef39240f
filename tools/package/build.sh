#!/bin/bash
# Builds against the oldest glibc in FOLDER, and lays out what a package holds in FOLDER/tree.
#     build.sh ARCH FOLDER
set -euo pipefail
arch=$1
root=$(realpath "$(dirname "$0")/../..")
sysroot=$("$root/tools/package/sysroot.sh" "$arch")
debian=$sysroot/debian/usr
compiler=$arch-linux-gnu-gcc
libunwind=libunwind-$arch.so.8
umask 022

# A compiler looks in its own system's folders even when it is given a sysroot.
includes=(-nostdinc -isystem "$("$compiler" -print-file-name=include)"
    -isystem "$debian/include/$arch-linux-gnu" -isystem "$debian/include"
    -isystem "$sysroot/glibc/usr/include")
link=(--sysroot="$sysroot/glibc" -B "$sysroot/glibc/usr/lib64" -L "$sysroot/archives"
    -L "$sysroot/glibc/usr/lib64" "-Wl,-rpath-link,$sysroot/glibc/lib64" "-Wl,-z,now")

# Naming the agent makes it an error that there is no JDK.
build() {
    ${MAKE:-make} --no-print-directory CC="$compiler" CPPFLAGS="${includes[*]}" \
        CFLAGS="-O2 -Werror=implicit-function-declaration" LDFLAGS="${link[*]}" \
        LDLIBS="-Wl,--as-needed -lzstd -llzma -lbz2 -lpthread -ldl -lrt" \
        LIBUNWIND="sampler/$libunwind" AGENT=build/libsampler-jvm.so \
        DESTDIR=tree BINDIR=/bin LIBDIR=/lib INCLUDEDIR=/include DATADIR=/share install
    # shellcheck disable=SC2016 # pkg-config's syntax
    sed -i 's|dir=/|dir=${pcfiledir}/../../|' tree/lib/pkgconfig/sampler.pc
}

add_documents() {
    local docs=tree/share/doc/sampler name
    install -D -m 644 -t "$docs" "$root"/{README.md,CHANGELOG.md,LICENSE}
    ${MAKE:-make} -s -C "$root" dist DIST="$PWD/$docs/source.tar.gz"
    install -D -m 644 -t "$docs/docs" "$root"/docs/*.{md,png}
    install -D -m 644 -t "$docs/licences" /usr/share/common-licenses/{GPL,LGPL}-{2,3} \
        /usr/share/common-licenses/LGPL-2.1
    for name in elfutils:libdw-dev libiberty:libiberty-dev libunwind:libunwind8 zlib:zlib1g-dev \
        libzstd:libzstd-dev xz-utils:liblzma-dev bzip2:libbz2-1.0 jansson:libjansson-dev; do
        install -m 644 "$debian/share/doc/${name#*:}/copyright" "$docs/licences/${name%:*}"
    done
    cat "$root/LICENSE" "$root/tools/package/bundled.txt" >"$docs/copyright"
    sed '/^linux /d; s/^/    /' "$sysroot/sources" >>"$docs/copyright"
}

mkdir -p "$2"
cd "$2"
[ "$(readlink sysroot)" = "$sysroot" ] || rm -rf build
ln -sfn "$sysroot" sysroot
ln -sf "$root"/{Makefile,demo,docs,include,lib,tests,tools} .
rm -rf tree
build
# In a folder of its own, where the loader never looks for a library of the program's.
install -D -m 644 "$debian/lib/$arch-linux-gnu/$libunwind" "tree/lib/sampler/$libunwind"
add_documents
