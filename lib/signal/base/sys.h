/* The kernel, without libc in between: these calls leave errno alone, are not cancellation points
 * and cannot be intercepted by the program. All are signal-safe. */
#ifndef BASE_SYS_H
#define BASE_SYS_H

#include <errno.h>
#include <sys/mman.h>
#include <time.h>

#include "arch/arch.h"
#include "settings/duration.h"

/* sys(write, fd, data, size) gives the result, or minus the error number. */
#define sys(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(name, a, b, c, d, e, f, ...)                                                    \
    sys_call(__NR_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
long sys_call(long number, long a, long b, long c, long d, long e, long f);

struct system_call {
    long number;
    long arguments[6];
};

#define SYSTEM_CALL(name, ...) (&(const struct system_call){__NR_##name, {__VA_ARGS__}})

/* If set, it is asked before each call, and one that it turns down gives -EPERM: see sandbox.h. */
extern bool (*_Atomic sys_gate)(const struct system_call *call);

/* The default model may call the allocator on a thread's first access. */
#define SIGNAL_SAFE_TLS _Thread_local __attribute__((tls_model("initial-exec")))

/* Puts a variable with the others of that table, between __start_TABLE and __stop_TABLE. */
#define IN_TABLE(table) __attribute__((used, retain, section(table)))

static inline uintptr_t page_start(uintptr_t address)
{
    return address - address % arch_page_bytes();
}

static inline uintptr_t page_end(uintptr_t address)
{
    return page_start(address + arch_page_bytes() - 1);
}

static inline uint64_t ns_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

static inline struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
}

/* Any clock, or 0 for that of a thread that is gone. */
static inline uint64_t sys_time(clockid_t clock)
{
    struct timespec now = {0};

    sys(clock_gettime, clock, &now);
    return ns_of(now);
}

/* libc's clock_gettime once the library is loaded, even if the program has one of its own. */
extern int (*sys_read_clock)(clockid_t clock, struct timespec *now);

/* From now on that is a system call. The vdso faults in a thread that has given up the processor's
 * time-stamp counter. */
void sys_avoid_vdso(void);

/* For what runs often: through the vdso, whose first use costs three page faults. Not for CPU
 * clocks. */
static inline uint64_t vdso_time(clockid_t clock)
{
    struct timespec now = {0};

    sys_read_clock(clock, &now);
    return ns_of(now);
}

static inline void sys_sleep(uint64_t ns)
{
    const struct timespec length = timespec_of(ns);

    sys(clock_nanosleep, CLOCK_MONOTONIC, 0, &length, NULL);
}

/* Zeroed memory, or NULL. MAP_STACK also keeps huge pages away. */
static inline void *sys_allocate(size_t size)
{
    const long address = sys(mmap, NULL, size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);

    return address < 0 ? NULL : (void *)address;
}

/* The kernel's signal set is one word, and it is the first of a sigset_t. */
#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))
#define ALL_SIGNALS UINT64_MAX

/* The kernel and glibc keep these out of a program's mask. */
#define UNBLOCKABLE_SIGNALS                                                                        \
    (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP) | SIGNAL_BIT(32) | SIGNAL_BIT(33))

static inline uint64_t *signal_bits(const sigset_t *set)
{
    return (uint64_t *)set;
}

/* Returns the mask as it was. */
static inline uint64_t sys_change_mask(int how, uint64_t signals)
{
    uint64_t before = 0;

    sys(rt_sigprocmask, how, &signals, &before, sizeof signals);
    return before;
}

static inline uint64_t sys_block_signals(void)
{
    return sys_change_mask(SIG_BLOCK, ALL_SIGNALS);
}

static inline void sys_restore_signals(uint64_t mask)
{
    sys_change_mask(SIG_SETMASK, mask);
}

static inline uint64_t sys_pending_signals(void)
{
    uint64_t pending = 0;

    sys(rt_sigpending, &pending, sizeof pending);
    return pending;
}

/* An action, as the system call has it. */
struct kernel_action {
    signal_handler *handler;
    unsigned long flags;
    void *restorer;
    uint64_t mask;
};

/* Exactly this action: libc's sigaction would add a flag and a restorer of its own. */
static inline void sys_set_action(int number, const struct sigaction *action)
{
    const uint64_t for_kernel[] = {(uintptr_t)action->sa_handler, (unsigned)action->sa_flags,
                                   (uintptr_t)action->sa_restorer, *signal_bits(&action->sa_mask)};

    sys(rt_sigaction, number, for_kernel, NULL, sizeof(uint64_t));
}

/* Takes a blocked signal off the queue, if it is there. `info` may be NULL. */
static inline bool sys_take_signal(int number, siginfo_t *info)
{
    const uint64_t wanted = SIGNAL_BIT(number);
    const struct timespec no_wait = {0};

    return sys(rt_sigtimedwait, &wanted, info, &no_wait, sizeof wanted) == number;
}

/* Sends the calling thread a signal with the details that it first came with. */
static inline void sys_resend_signal(const siginfo_t *info)
{
    const long pid = sys(getpid), tid = sys(gettid);

    if (sys(rt_tgsigqueueinfo, pid, tid, info->si_signo, info) < 0)
        sys(tgkill, pid, tid, info->si_signo);
}

/* The same, but one that was sent to the whole process goes back to it. */
static inline void sys_requeue_signal(const siginfo_t *info)
{
    const long pid = sys(getpid);

    if (info->si_code == SI_TKILL)
        sys_resend_signal(info);
    else if (sys(rt_sigqueueinfo, pid, info->si_signo, info) < 0)
        sys(kill, pid, info->si_signo);
}

#endif
