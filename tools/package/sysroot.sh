#!/bin/bash
# Prints the folder that a package is built against, and makes it if it is missing. glibc/ in it is
# conda-forge's glibc 2.28, and debian/ holds some packages of Debian 13, unpacked.
#     sysroot.sh ARCH
set -euo pipefail
arch=$1
case $arch in
x86_64) debian_arch=amd64 ;;
aarch64) debian_arch=arm64 ;;
*) echo "There is no package for $arch: ARCH is x86_64 or aarch64." >&2 && exit 2 ;;
esac
# Debian 12's libunwind fails on return addresses that aarch64 has signed.
packages=(linux-libc-dev libunwind8 libunwind-dev libdw-dev libelf-dev libiberty-dev zlib1g-dev
    libzstd-dev liblzma-dev libbz2-dev libbz2-1.0 libjansson-dev)
here=$(realpath "$(dirname "$0")")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/sampler-tests
folder=$cache/package-$arch-$(cat "$0" "$here"/elfutils/* | cksum | cut -d' ' -f1)

# apt gets a state of its own, so this needs no root and leaves the system's alone.
download() {
    local mirror keyring=/usr/share/keyrings/debian-archive-keyring.gpg
    # shellcheck disable=SC2016 # apt's syntax
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    echo "deb [signed-by=$keyring] ${mirror:-http://deb.debian.org/debian} trixie main" >sources.list
    mkdir -p lists/partial
    local apt=(apt-get -qq -o Dir::State="$PWD" -o Dir::State::Status=/dev/null -o Dir::Cache="$PWD"
        -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o APT::Architecture="$debian_arch" -o APT::Architectures="$debian_arch"
        -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" update --error-on=any
    "${apt[@]}" download "$@"
}

# Since 2.38, glibc's headers rename these to versions that also read binary numerals.
use_old_number_parsers() {
    local name renames=()
    for name in strtol strtoul strtoll strtoull strtoimax strtoumax; do
        renames+=(--redefine-sym "__isoc23_$name=$name")
    done
    for name in sscanf fscanf; do
        renames+=(--redefine-sym "__isoc23_$name=__isoc99_$name")
    done
    "$arch-linux-gnu-objcopy" "${renames[@]}" "$1"
}

mkdir -p "$cache"
exec 9>"$folder.lock"
flock 9
if [ ! -d "$folder" ]; then
    conda=$("$here/../../.ci/conda-env" "glibc-2.28-$arch" "sysroot_linux-${arch#x86_}=2.28")
    rm -rf "$folder.partial"
    mkdir -p "$folder.partial"/{apt,archives}
    cd "$folder.partial"
    ln -s "$conda/$arch-conda-linux-gnu/sysroot" glibc
    (cd apt && download "${packages[@]}" >&2)
    for file in apt/*.deb; do
        dpkg-deb --extract "$file" debian
        # shellcheck disable=SC2016 # dpkg's syntax
        dpkg-deb --show --showformat '${source:Package} ${source:Version}\n' "$file"
    done | sort -u >sources
    # With only archives to find, the linker leaves nothing to be loaded at run time.
    for archive in "debian/usr/lib/$arch-linux-gnu"/*.a; do
        cp "$archive" archives
        use_old_number_parsers "archives/${archive##*/}"
    done
    "$arch-linux-gnu-gcc" -O2 -D_GNU_SOURCE -isystem glibc/usr/include -c "$here/elfutils/search_tree.c"
    "$arch-linux-gnu-ar" rs archives/libelf.a search_tree.o
    echo "$debian_arch" >architecture
    rm -rf apt search_tree.o
    mv "$folder.partial" "$folder"
fi
echo "$folder"
