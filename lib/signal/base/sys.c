#include "signal/base/sys.h"

HOT_DATA int (*sys_read_clock)(clockid_t clock, struct timespec *now) = clock_gettime;
HOT_DATA bool (*_Atomic sys_gate)(const struct system_call *call);

static NOT_INLINED long call_if_let_through(struct system_call call)
{
    const long *const given = call.arguments;

    if (!sys_gate(&call))
        return -EPERM;
    return arch_syscall(call.number, given[0], given[1], given[2], given[3], given[4], given[5]);
}

HOT long sys_call(long number, long a, long b, long c, long d, long e, long f)
{
    return sys_gate ? call_if_let_through((struct system_call){number, {a, b, c, d, e, f}})
                    : arch_syscall(number, a, b, c, d, e, f);
}

static int ask_kernel_for_time(clockid_t clock, struct timespec *now)
{
    *now = (struct timespec){0};
    return (int)sys(clock_gettime, clock, now);
}

void sys_avoid_vdso(void)
{
    sys_read_clock = ask_kernel_for_time;
}
