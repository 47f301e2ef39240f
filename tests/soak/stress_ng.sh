#!/bin/bash
# stress-ng's stressors check their own results under the library, with perf events and without.
# Those here touch nothing outside their own processes and folder, and run as an ordinary user.
# shellcheck source=tests/soak/common.sh
. "$(dirname "$0")/common.sh"

stressors=(
    access affinity aio aiol alarm bad-altstack bsearch cap chdir chmod clock clone close context
    copy-file cpu crypt daemon dekker dir dnotify dup dynlib enosys env epoll eventfd exec
    exit-group fallocate fault fcntl fifo filename flock fork fp-error futex get getrandom hdd
    hrtimers inotify io-uring itimer kcmp landlock lease link lockf lockofd longjmp madvise malloc
    memcpy memfd mincore mlock mmap mmapaddr mmapfixed mmapmany mprotect mq mremap msg msync munmap
    mutex nanosleep null open pagemove personality peterson pidfd pipe pkey poll prctl pthread
    ptrace pty qsort regs remap rename resched rlimit seal seek sem sem-sysv sendfile session shm
    shm-sysv sigabrt sigchld sigfd sigfpe sigio signal signest sigpending sigpipe sigq sigrt sigsegv
    sigsuspend sigtrap sleep sockfd sockpair spawn splice stackmmap str switch sysbadaddr tee timer
    timerfd usersyscall vdso vfork vforkmany vm vm-rw vm-segv wait yield zero zlib zombie
)
as_user=()
[ "$(id -u)" != 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)

# passes STRESSOR [WORDS TO PUT BEFORE THE COMMAND...]
passes() {
    timeout -k 5 30 "${as_user[@]}" "${@:2}" \
        env LD_PRELOAD="$scratch/bin/libsampler.so" SAMPLER_OUTPUT=stress.prof \
        stress-ng "--$1" 1 --verify --timeout "${STRESS_SECONDS:-2}" --temp-path . \
        --epoll-domain unix --hdd-bytes 16M --fallocate-bytes 16M \
        --copy-file-bytes 128M --malloc-max 1024 --{clone,exec,sleep,zombie}-max=32 >log 2>&1 &&
        ! grep -qE 'fail:|error:|finished prematurely|terminated' log && return
    cat log
    return 1
}

for stressor in ${STRESSORS:-"${stressors[@]}"}; do
    check "$stressor" passes "$stressor"
    check "$stressor, without perf events" passes "$stressor" no_perf
done

# This one asks for CAP_SYS_ADMIN, which a user namespace gives.
check seccomp passes seccomp unshare --map-root-user
