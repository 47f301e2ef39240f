#include "signal/guard/dispatch.h"

#include "arch/dispatch.h"
#include "signal/base/fork.h"
#include "signal/base/valgrind.h"
#include "signal/base/vdso.h"

enum { DISPATCH_OFF = 0, DISPATCH_ON = 1, CODE_OF_TRAP = 2 };

/* The kernel reads only the low byte. */
enum { ALLOW = 0, TRAP = 1, ABOUT_TO_TRAP = 0x100 };

/* The kernel reads it until the thread is gone, which is longer than a `struct thread` lasts. */
static SIGNAL_SAFE_TLS _Atomic uint16_t selector;
static SIGNAL_SAFE_TLS volatile bool is_enabled, has_unblocked_sigsys;

struct dispatch {
    _Atomic uint16_t *selector; /* NULL until it is first enabled */
};

THREAD_PART(struct dispatch, dispatch_of);

/* A handler's own return is a call, so it is made from the vdso too. */
static HOT_DATA _Atomic uintptr_t untrapped_instruction;

bool dispatch_enable(struct thread *thread)
{
    const struct address_range vdso = vdso_range();
    const size_t size = vdso.high - vdso.low;

    if (!untrapped_instruction && !valgrind_is_running())
        untrapped_instruction = arch_find_call_instruction((const uint8_t *)vdso.low, size);
    dispatch_of(thread)->selector = &selector;
    is_enabled = untrapped_instruction &&
                 sys(prctl, SET_DISPATCH, DISPATCH_ON, vdso.low, size, &selector) == 0;
    return is_enabled;
}

HOT void dispatch_disable(void)
{
    if (is_enabled)
        sys(prctl, SET_DISPATCH, DISPATCH_OFF);
    is_enabled = false;
}

void dispatch_disown(void)
{
    is_enabled = false;
}

bool dispatch_has_trapped(int number, const siginfo_t *info)
{
    return number == SIGSYS && is_enabled && info && info->si_code == CODE_OF_TRAP;
}

HOT bool dispatch_is_trapping(void)
{
    return selector == TRAP;
}

HOT bool dispatch_allow(void)
{
    return selector != ALLOW && atomic_exchange(&selector, ALLOW) == TRAP;
}

void dispatch_allow_in(const struct thread *thread)
{
    if (dispatch_of(thread)->selector)
        *dispatch_of(thread)->selector = ALLOW;
}

HOT void dispatch_trap(void)
{
    selector = TRAP;
}

HOT _Noreturn void dispatch_return_to(ucontext_t *context)
{
    arch_return_from_signal(context, untrapped_instruction);
}

bool dispatch_prepare_to_trap(void)
{
    return atomic_compare_exchange_strong(&selector, &(uint16_t){ALLOW}, ABOUT_TO_TRAP);
}

bool dispatch_suspend_trapping(void)
{
    return selector == TRAP &&
           atomic_compare_exchange_strong(&selector, &(uint16_t){TRAP}, ABOUT_TO_TRAP);
}

bool dispatch_commit_to_trap(void)
{
    return atomic_compare_exchange_strong(&selector, &(uint16_t){ABOUT_TO_TRAP}, TRAP);
}

HOT void dispatch_unblock_sigsys(ucontext_t *context)
{
    uint64_t *const mask = signal_bits(&context->uc_sigmask);

    if (*mask & SIGNAL_BIT(SIGSYS))
        has_unblocked_sigsys = true;
    *mask &= ~SIGNAL_BIT(SIGSYS);
}

HOT void dispatch_reblock_sigsys(ucontext_t *context)
{
    if (has_unblocked_sigsys)
        *signal_bits(&context->uc_sigmask) |= SIGNAL_BIT(SIGSYS);
    has_unblocked_sigsys = false;
}

bool dispatch_has_unblocked_sigsys(void)
{
    return has_unblocked_sigsys;
}

/* The kernel has turned it off. */
static void forget_dispatch(void)
{
    selector = ALLOW;
    is_enabled = has_unblocked_sigsys = false;
}

AFTER_FORK(forget_dispatch);
