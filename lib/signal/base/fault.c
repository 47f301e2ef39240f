#include "signal/base/fault.h"

#include "signal/base/footprint.h"
#include "signal/base/sys.h"

#define FAULTS (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS))

static SIGNAL_SAFE_TLS void **volatile landing;

static HOT NOT_INLINED bool run_until_fault(void (*job)(void *), void *argument, void **jump_buffer)
{
    if (__builtin_setjmp(jump_buffer))
        return false;
    landing = jump_buffer;
    sys(rt_sigprocmask, SIG_UNBLOCK, &(uint64_t){FAULTS}, NULL, sizeof(uint64_t));
    job(argument);
    return true;
}

HOT bool fault_guard(void (*job)(void *), void *argument)
{
    void *jump_buffer[5];
    const uint64_t keys = arch_open_protection_keys();
    const bool has_ended = run_until_fault(job, argument, jump_buffer);

    sys(rt_sigprocmask, SIG_BLOCK, &(uint64_t){ALL_SIGNALS}, NULL, sizeof(uint64_t));
    landing = NULL;
    arch_restore_protection_keys(keys);
    return has_ended;
}

bool fault_would_be_caught(void)
{
    struct kernel_action action;

    return sys(rt_sigaction, SIGSEGV, NULL, &action, sizeof action.mask) == 0 &&
           range_holds(footprint_of_library(), (uintptr_t)action.handler);
}

bool fault_intercept(int number, const siginfo_t *info, ucontext_t *context)
{
    if (!landing || !info || !(SIGNAL_BIT(number) & FAULTS))
        return false;
    if (info->si_code > 0)
        __builtin_longjmp(landing, 1);
    sys_change_mask(SIG_BLOCK, SIGNAL_BIT(number));
    *signal_bits(&context->uc_sigmask) |= SIGNAL_BIT(number);
    sys_requeue_signal(info);
    return true;
}
