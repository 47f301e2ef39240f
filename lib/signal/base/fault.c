#include "signal/base/fault.h"

#include "signal/base/footprint.h"
#include "signal/base/sys.h"

#define FAULTS (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS))

enum { MOST_HELD = 4 }; /* each fault can be pending for the thread and for the process */

struct landing {
    void *jump_buffer[5];
    /* Signals that were sent to the program, and that only the guard lets in. To block them again
     * during the job would make its next fault fatal. */
    volatile int held_count;
    siginfo_t held[MOST_HELD];
};

static SIGNAL_SAFE_TLS struct landing *volatile landing;

static HOT NOT_INLINED bool run_until_fault(void (*job)(void *), void *argument,
                                            struct landing *own)
{
    if (__builtin_setjmp(own->jump_buffer))
        return false;
    landing = own;
    sys(rt_sigprocmask, SIG_UNBLOCK, &(uint64_t){FAULTS}, NULL, sizeof(uint64_t));
    job(argument);
    return true;
}

HOT bool fault_guard(void (*job)(void *), void *argument)
{
    struct landing own;
    const uint64_t keys = arch_open_protection_keys();

    own.held_count = 0;
    const bool has_ended = run_until_fault(job, argument, &own);
    sys(rt_sigprocmask, SIG_BLOCK, &(uint64_t){ALL_SIGNALS}, NULL, sizeof(uint64_t));
    landing = NULL;
    for (int i = 0; i < own.held_count; i++)
        sys_requeue_signal(&own.held[i]);
    arch_restore_protection_keys(keys);
    return has_ended;
}

bool fault_would_be_caught(void)
{
    struct kernel_action action;

    return sys(rt_sigaction, SIGSEGV, NULL, &action, sizeof action.mask) == 0 &&
           range_holds(footprint_of_library(), (uintptr_t)action.handler);
}

bool fault_intercept(int number, const siginfo_t *info)
{
    if (!landing || !info || !(SIGNAL_BIT(number) & FAULTS))
        return false;
    if (info->si_code > 0)
        __builtin_longjmp(landing->jump_buffer, 1);
    if (landing->held_count < MOST_HELD)
        landing->held[landing->held_count++] = *info;
    return true;
}
