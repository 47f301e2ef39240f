#!/bin/bash
# Makes a stage like that of tests/support/profiled.h, with the targets built for one of conda-forge's
# versions of glibc. They name its loader, so they run on it and the system's programs do not.
#     older_glibc.sh VERSION FOLDER
set -euo pipefail
version=$1 stage=$2
root=$(realpath "$(dirname "$0")/../..")
# The system's libgcc_s, libstdc++, libasan and libunwind need the system's glibc.
tools=$("$root/.ci/conda-env" gcc-12 gxx_impl_linux-64=12 libunwind=1.8)
glibc=$("$root/.ci/conda-env" "glibc-$version-x86_64" "sysroot_linux-64=$version")/x86_64-conda-linux-gnu/sysroot
kernel=$("$root/tools/package/sysroot.sh" x86_64)/debian/usr/include

mkdir -p "$stage"/{lib,tree}
cp -a "$glibc"/lib64/*.so* "$tools"/lib/lib{gcc_s,stdc++,asan,unwind,unwind-x86_64}.so* "$stage/lib"
cd "$stage/tree"
ln -s "$root"/{Makefile,lib,include,tools,tests,demo} .

flags="--sysroot=$glibc -isystem $kernel -isystem $kernel/x86_64-linux-gnu -L$stage/lib"
flags+=" -Wl,--dynamic-linker=$stage/lib/ld-linux-x86-64.so.2,--disable-new-dtags,--as-needed"
last=-Wl,-rpath,$stage/lib # after a target's own
mapfile -t programs < <(find tests/programs/targets/ -name '*.c' -o -name '*.cc' | sed -E 's|^|build/|; s|\.cc?$||')
make -s -j"$(nproc)" LDLIBS="-ldl -lrt $last" CXX="$tools/bin/x86_64-conda-linux-gnu-g++ $flags $last" \
    CC="$tools/bin/x86_64-conda-linux-gnu-gcc $flags -include tests/wide/older_glibc.h" "${programs[@]}" \
    build/tests/programs/{workloads/no_perf,parts/plugin_{a,b}.so,parts/static_program}
mv build/tests/programs/* "$stage"
chmod -R a+rX "$stage"
