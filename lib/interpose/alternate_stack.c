/* The program sets and sees an alternate stack of its own: see signal/program/alternate_stack.h. */
#include "signal/program/alternate_stack.h"
#include "lifecycle/linking/next.h"

static int check(const stack_t *stack, bool in_use)
{
    const unsigned mode = (unsigned)stack->ss_flags & ~SS_AUTODISARM;

    if (in_use)
        return EPERM;
    if (mode != 0 && mode != SS_DISABLE && mode != SS_ONSTACK)
        return EINVAL;
    return mode != SS_DISABLE && stack->ss_size < KERNEL_MINSIGSTKSZ ? ENOMEM : 0;
}

/* For a thread whose alternate stack the program has set in earnest, by a raw call or below. */
static int pass_on(struct thread *thread, const stack_t *stack, stack_t *old)
{
    const bool disables = stack && stack->ss_flags == SS_DISABLE;
    const int result = NEXT(sigaltstack)(stack, old);

    if (result == 0 && thread && disables)
        alternate_stack_take_over(thread);
    return result;
}

EXPORTED int sigaltstack(const stack_t *stack, stack_t *old)
{
    struct thread *thread = current_thread;

    if (!thread || !alternate_stack_is_ours(thread))
        return pass_on(thread, stack, old);

    stack_t before = alternate_stack_of(thread);
    const bool in_use =
        (uintptr_t)__builtin_frame_address(0) - (uintptr_t)before.ss_sp < before.ss_size;
    const int error = stack ? check(stack, in_use) : 0;
    if (error) {
        errno = error;
        return -1;
    }
    if (stack)
        alternate_stack_remember(thread, *stack);
    /* Only the kernel can tell when to arm such a stack again. */
    if (stack && ((unsigned)stack->ss_flags & (SS_AUTODISARM | SS_DISABLE)) == SS_AUTODISARM &&
        NEXT(sigaltstack)(stack, NULL) != 0)
        return -1;
    before.ss_flags = before.ss_size == 0 ? SS_DISABLE : in_use ? SS_ONSTACK : 0;
    if (old)
        *old = before;
    return 0;
}
