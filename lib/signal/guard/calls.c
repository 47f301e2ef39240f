#include "signal/guard/calls.h"

#include <linux/futex.h>
#include <linux/prctl.h>

#include "arch/dispatch.h"
#include "signal/guard/dispatch.h"
#include "signal/guard/hazards.h"

/* Older headers lack it. */
enum { CLONE3 = 435 };

static bool never_waits(long number, const ucontext_t *context)
{
    switch (number) {
    case SYS_futex:
        return (arch_call_argument(context, 1) & (uint32_t)FUTEX_CMD_MASK) == FUTEX_WAKE;
    case SYS_brk:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_clock_gettime:
    case SYS_getrusage:
    case SYS_times:
    case SYS_getpid:
    case SYS_getppid:
    case SYS_gettid:
    case SYS_getuid:
    case SYS_geteuid:
    case SYS_sched_yield:
    case SYS_timerfd_settime:
        return true;
    default:
        return false;
    }
}

/* These return twice, on another stack, or with other thread-local storage. */
static bool cannot_be_carried(long number)
{
    switch (number) {
    case SYS_clone:
    case CLONE3:
#ifdef SYS_fork
    case SYS_fork:
    case SYS_vfork:
    case SYS_arch_prctl:
#endif
        return true;
    default:
        return false;
    }
}

/* The wrappers see to what the program asks of libc. This is for calls that it makes itself. */
static bool is_hazard(long number, const ucontext_t *context)
{
    const int first = (int)arch_call_argument(context, 0);

    if (number == SYS_rt_sigaction)
        return hazard_in_action(first, arch_call_argument(context, 1));
    return number == SYS_seccomp ||
           (number == SYS_prctl && (first == PR_SET_SECCOMP || first == SET_DISPATCH));
}

/* Of a coroutine's stack, the end is unknown. */
enum call_route call_route_outside_handler(const struct thread *thread, const ucontext_t *context)
{
    const uintptr_t sp = *arch_register(context, REGISTER_SP);

    if (!range_holds(thread->stack, sp) || sp - thread->stack.low < CARRYING_STACK_BYTES ||
        !memory_is_readable(*arch_register(context, REGISTER_PC)) ||
        (arch_call_ends_function(context) && !memory_is_readable(sp)))
        return CALL_IN_PLACE;
    return arch_call_is_carried(context) ? CALL_ALREADY_CARRIED : CALL_CARRIED;
}

enum call_route call_route(const struct thread *thread, const siginfo_t *info,
                           const ucontext_t *context)
{
    const long number = info->si_syscall;

    if (!arch_trapped_call_is_native(info) || cannot_be_carried(number))
        return CALL_IN_PLACE;
    if (is_hazard(number, context))
        return CALL_IS_HAZARD;
    if (number == SYS_rt_sigreturn) {
        const uintptr_t saved = *arch_register(context, REGISTER_SP) + SIGNAL_CONTEXT_OFFSET;
        return memory_is_readable(saved + offsetof(ucontext_t, uc_sigmask))
                   ? CALL_RETURNS_FROM_SIGNAL
                   : CALL_IN_PLACE;
    }
    return never_waits(number, context) ? CALL_IN_HANDLER
                                        : call_route_outside_handler(thread, context);
}

bool call_make_in_handler(long number, ucontext_t *context)
{
    long given[6];

    for (unsigned i = 0; i < sizeof given / sizeof *given; i++)
        given[i] = (long)arch_call_argument(context, i);
    const long result =
        arch_syscall(number, given[0], given[1], given[2], given[3], given[4], given[5]);
    if (result != -EFAULT)
        arch_set_call_result(context, result);
    return result != -EFAULT;
}
