#!/bin/bash
# Runs suites with the aarch64 package's library and tool on Debian's arm64 kernels, under emulation.
#     aarch64.sh [MACHINE [COMMAND]]
# The machine "plain" has Graviton 2's processor and 4 KB pages. "guarded" has pointer authentication,
# BTI, SVE and 16 KB pages, and is slower to emulate.
set -euo pipefail
shopt -s inherit_errexit
unset MAKEFLAGS
root=$(realpath "$(dirname "$0")/../..")
package=$root/build/package/aarch64
libc_folder=lib/aarch64-linux-gnu
libraries=usr/$libc_folder

system=$("$root/.ci/debian-files" bookworm arm64 bash dash coreutils findutils grep sed util-linux \
    mount busybox-static libstdc++6 libasan8 libunwind-dev zlib1g-dev libzstd-dev check \
    libjansson-dev libdw-dev libiberty-dev python3)
kernels=$("$root/.ci/debian-files" trixie arm64 linux-image-{cloud-arm64,arm64-16k} libunwind8)/boot

# The unit tests are linked with the package's objects, in place of ones with sanitizers.
borrow_from_package() {
    mkdir -p build/obj/asan
    cp -au "$package"/build/{sampler,libsampler*} build
    cp -au "$package"/build/obj/{library,tool,jvm} build/obj
    cp -au "$package"/build/obj/{library,tool}/* build/obj/asan
    rm build/obj/{asan,library}/lib/lifecycle/linking/libunwind_loader.o # it looks only in the package
}

build_tests() {
    local demangler=$package/sysroot/archives/libiberty.a # its tree differs from release to release
    local paths="-idirafter $system/usr/include -idirafter $system/usr/include/aarch64-linux-gnu"
    paths+=" -L/usr/aarch64-linux-gnu/lib -L$system/$libraries -Wl,-rpath-link,$system/$libraries"
    paths+=":$system/$libc_folder"
    # private_library runs the compiler, and comparison is a minute of plain arithmetic.
    mapfile -t programs < <(find tests/unit/ tests/programs/targets/ \( -name '*.c' -o -name '*.cc' \) \
        ! -name private_library.c ! -name comparison.c | sed -E 's|^|build/|; s|\.cc?$||')

    make -s -j"$(nproc)" CC="aarch64-linux-gnu-gcc -mbranch-protection=standard $paths" \
        CXX="aarch64-linux-gnu-g++ $paths" SANITIZERS= LIBUNWIND=/$libc_folder/libunwind-aarch64.so.8 \
        TEST_LIBS="-lcheck_pic -lsubunit -ljansson $demangler \$(TOOL_LIBS)" "${programs[@]}" \
        build/tests/{end_to_end/targets,platforms/guest} build/demo/split \
        build/tests/programs/parts/{plugin_{a,b}.so,static_program,unprotected_split} \
        build/tests/programs/parts/{against_backtrace,waiting_unoptimised,wide_vectors} \
        build/tests/programs/parts/static_split build/tests/programs/workloads/{no_perf,waiting,kernel_mix}
}

pack() { (cd "$1" && shift && find "$@" | cpio --quiet -o -H newc); }

make_initramfs() {
    rm -rf added
    mkdir -p added/{proc,dev,usr/lib/locale,source/tests/support,$libc_folder,bare/{proc,lib,lib64}}
    cp tests/platforms/init.sh added/init
    cp -a --parents build/{sampler,libsampler*,demo,tests} tests/programs/targets/* demo/split.py added/source
    cp -a /usr/lib/locale/C.utf8 added/usr/lib/locale
    cp "$package"/tree/lib/sampler/libunwind* added/$libc_folder

    # A root that has only the oldest glibc, the tarball and a program.
    cp -a "$package"/sysroot/glibc/lib64/{ld,lib{c,m,dl,pthread,rt}}[-.]* added/bare/lib64
    ln -s ../lib64/ld-linux-aarch64.so.1 added/bare/lib
    tar xf "$root"/build/sampler-*-linux-aarch64.tar.gz -C added/bare --transform 's|^[^/]*|package|S'
    aarch64-linux-gnu-gcc --sysroot="$package/sysroot/glibc" -{B,L}"$package/sysroot/glibc/usr/lib64" \
        -O2 -g -pthread -mbranch-protection=standard demo/split.c -o added/bare/split

    pack "$system" . \( -name share -o -name include -o -name gconv -o -name '*.a' \) \
        -prune -o -print
    pack added .
}

# One processor, whose clock counts its instructions: the load of this machine cannot reach it.
# A kernel that hides its addresses switches page tables at each call, which is slow to emulate.
boot() {
    local machine=$1 kernel=cloud-arm64 processor=neoverse-n1
    [ "$machine" = plain ] || kernel=arm64-16k processor=max,pauth-impdef=on
    mkdir -p "$machine"
    echo "$2" >"$machine/job"
    { cat initramfs && pack "$machine" job; } >"$machine/initramfs"
    timeout 2400 qemu-system-aarch64 -M virt -accel tcg -cpu $processor -m 4096 -nic none \
        -no-reboot -icount shift=3,sleep=off -nographic -kernel "$kernels"/vmlinuz-*$kernel \
        -initrd "$machine/initramfs" -append "quiet panic=-1 nokaslr CI=${CI-}" </dev/null |
        stdbuf -oL tr -d '\r' | tee "$machine/log"
    grep -qx 'the job ended with 0' "$machine/log"
}

job_for() {
    if [ "$1" = plain ]; then
        echo 'CK_RUN_CASE=clocks build/tests/platforms/guest'
        echo 'CK_RUN_CASE=targets build/tests/end_to_end/targets'
    else
        echo 'CK_RUN_CASE=guarded build/tests/platforms/guest'
        ls build/tests/unit/*
    fi
}

# A second view of the source, with a build folder of its own.
mkdir -p "$root/build/platforms/aarch64"
cd "$root/build/platforms/aarch64"
ln -sf "$root"/{Makefile,lib,include,tools,tests,demo} .
borrow_from_package
build_tests
make_initramfs >initramfs

for machine in ${1:-guarded plain}; do
    boot "$machine" "${2:-$(job_for "$machine")}"
done
