#include "signal/thread.h"

SIGNAL_SAFE_TLS struct thread *current_thread;
struct thread *_Atomic all_threads;
struct lock threads_lock;

void thread_run_on_own_stack(void (*job)(void *), void *argument)
{
    const struct thread *thread = current_thread;

    if (!thread || range_holds(thread->own_stack, (uintptr_t)__builtin_frame_address(0)))
        job(argument);
    else
        arch_call_on_stack(argument, job, thread->own_stack.high);
}
