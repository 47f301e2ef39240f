/* The kernel's alternate stack is ours. The program's is only remembered, and its handlers are
 * moved there when their signals arrive. */
#include "runtime/next.h"
#include "runtime/threads.h"

/* From <linux/signal.h>, which clashes with <signal.h>. */
#define SS_AUTODISARM (1u << 31)
enum { KERNEL_MINSIGSTKSZ = 2048 };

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

    if (result == 0 && thread && disables) {
        thread->host_alternate_stack = (stack_t){0};
        threads_install_own_stack(thread);
    }
    return result;
}

EXPORTED int sigaltstack(const stack_t *stack, stack_t *old)
{
    struct thread *thread = current_thread;
    stack_t installed = {0};

    sys(sigaltstack, NULL, &installed);
    if (!thread || (uintptr_t)installed.ss_sp != thread->own_stack.low)
        return pass_on(thread, stack, old);

    stack_t before = thread->host_alternate_stack;
    const bool in_use =
        (uintptr_t)__builtin_frame_address(0) - (uintptr_t)before.ss_sp < before.ss_size;
    const int error = stack ? check(stack, in_use) : 0;
    if (error) {
        errno = error;
        return -1;
    }
    if (stack && stack->ss_flags & SS_DISABLE) {
        thread->host_alternate_stack = (stack_t){0};
    } else if (stack) {
        thread->host_alternate_stack = *stack;
        /* Only the kernel can tell when to arm such a stack again. */
        if ((unsigned)stack->ss_flags & SS_AUTODISARM && NEXT(sigaltstack)(stack, NULL) != 0)
            return -1;
    }
    before.ss_flags = before.ss_size == 0 ? SS_DISABLE : in_use ? SS_ONSTACK : 0;
    if (old)
        *old = before;
    return 0;
}
