#include "signal/program/alternate_stack.h"

#include "signal/base/valgrind.h"
#include "signal/program/actions.h"

THREAD_PART(stack_t, believed);

stack_t alternate_stack_of(const struct thread *thread)
{
    return *believed(thread);
}

void alternate_stack_remember(struct thread *thread, stack_t stack)
{
    *believed(thread) = stack.ss_flags & SS_DISABLE ? (stack_t){0} : stack;
}

bool alternate_stack_is_ours(const struct thread *thread)
{
    stack_t installed = {0};

    sys(sigaltstack, NULL, &installed);
    return (uintptr_t)installed.ss_sp == thread->own_stack.low;
}

void alternate_stack_take_over(struct thread *thread)
{
    const stack_t own = {.ss_sp = (void *)thread->own_stack.low,
                         .ss_size = thread->own_stack.high - thread->own_stack.low};

    if (program_actions_are_fronted() && !valgrind_is_running())
        sys(sigaltstack, &own, believed(thread));
}

void alternate_stack_give_back(struct thread *thread)
{
    believed(thread)->ss_flags = believed(thread)->ss_size ? 0 : SS_DISABLE;
    if (alternate_stack_is_ours(thread))
        sys(sigaltstack, believed(thread), NULL);
}
