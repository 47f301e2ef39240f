#!/bin/bash
# The first process of an emulated machine: runs /job in the tree, and says how that went.
export PATH=/usr/bin:/bin:/usr/sbin
# On aarch64, the search for leaks goes through the whole address space, for a minute of emulation.
export ASAN_OPTIONS=detect_leaks=0
mkdir -p /real
# Under the initial root, the kernel would refuse to make a user namespace.
if [ -z "${ENTERED-}" ]; then
    busybox mount --bind / /real && cd /real && busybox mount --move . / && ENTERED=1 exec busybox chroot . /init
fi
install -d -m 1777 /tmp
busybox mount -t proc proc /proc
busybox mount -t devtmpfs dev /dev
mkdir -p /dev/pts && busybox mount -t devpts pts /dev/pts
ln -s /proc/self/fd /dev/fd
cd /source && bash -e /job
echo "the job ended with $?"
busybox poweroff -f
