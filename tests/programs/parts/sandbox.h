/* Seccomp filters made from lists of calls. */
#ifndef SANDBOX_H
#define SANDBOX_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "targets/target.h"

/* What docs/safety.md says that sampling needs, in new threads and processes too. */
#define CALLS_OF_SAMPLING                                                                          \
    SYS_rt_sigreturn, SYS_rt_sigprocmask, SYS_rt_sigaction, SYS_rt_sigtimedwait, SYS_sigaltstack,  \
        SYS_tgkill, SYS_getpid, SYS_gettid, SYS_futex, SYS_clock_gettime, SYS_timer_delete,        \
        SYS_munmap, SYS_fstat, SYS_write, SYS_mmap, SYS_timer_create, SYS_timer_settime

#define LIST(...)                                                                                  \
    (const int[])                                                                                  \
    {                                                                                              \
        __VA_ARGS__, -1                                                                            \
    }

static inline long try_filter(const int *calls, unsigned if_listed, unsigned otherwise,
                              unsigned flags)
{
    struct sock_filter steps[128] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    struct sock_fprog program = {1, steps};

    for (; *calls >= 0; calls++) {
        steps[program.len++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, *calls, 0, 1);
        steps[program.len++] = (struct sock_filter)BPF_STMT(BPF_RET, if_listed);
    }
    steps[program.len++] = (struct sock_filter)BPF_STMT(BPF_RET, otherwise);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    return flags ? syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program)
                 : prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

static inline void allow_only(const int *calls, unsigned flags)
{
    CHECK(try_filter(calls, SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS, flags) == 0);
}

static inline void kill_on(const int *calls)
{
    CHECK(try_filter(calls, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW, 0) == 0);
}

/* Some ticks' worth of work, without so much as a look at a clock. */
INLINE void spin_without_calls(void)
{
    for (int i = 0; i < 2000; i++)
        spin_once();
}

/* Returns the status of a child that runs this. */
static inline int status_of(void (*body)(void))
{
    const pid_t child = checked_fork();

    if (child == 0) {
        body();
        _exit(0);
    }
    return wait_status(child);
}

#endif
