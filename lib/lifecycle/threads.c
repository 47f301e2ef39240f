#include "lifecycle/threads.h"

#include <pthread.h>

#include "lifecycle/stack_bounds.h"
#include "lifecycle/wall/observer.h"
#include "signal/base/sandbox.h"
#include "signal/clock/clocks.h"
#include "signal/clock/timer.h"
#include "signal/program/alternate_stack.h"
#include "signal/program/sigprof.h"
#include "signal/program/wait.h"
#include "signal/state/notes.h"
#include "signal/state/session.h"

struct life {
    struct thread_start start;
    unsigned destructor_rounds;
};

THREAD_PART(struct life, life_of);

static pthread_key_t exit_key;

struct thread *threads_prepare(struct thread_start start)
{
    const uint64_t mask = lock_take_unsignalled(&threads_lock);
    struct thread *thread = thread_allocate();

    if (thread)
        *life_of(thread) = (struct life){start, 0};
    else
        note_raise(NOTE_NO_THREAD_MEMORY);
    if (current_thread && session->mode != MODE_ITIMER)
        clocks_leave_itimer();
    lock_release_and_restore(&threads_lock, mask);
    return thread;
}

void threads_release(struct thread *thread)
{
    const uint64_t mask = lock_take_unsignalled(&threads_lock);

    thread_free(thread);
    lock_release_and_restore(&threads_lock, mask);
}

void threads_make_room(void)
{
    const uint64_t mask = lock_take_unsignalled(&threads_lock);

    thread_drop_spare_stacks();
    lock_release_and_restore(&threads_lock, mask);
    observer_stop();
}

static void enter(struct thread *thread, struct address_range stack, bool newborn)
{
    const uint64_t mask = sys_block_signals();

    if (newborn)
        sandbox_enter_thread();
    alternate_stack_take_over(thread);
    pthread_setspecific(exit_key, thread);
    lock_take(&threads_lock);
    thread_enter(thread, (uintptr_t)pthread_self(), stack);
    const uint64_t kept = program_sigprof_adopt_mask(mask);
    clocks_start(thread);
    if (newborn) {
        const struct thread_start *start = &life_of(thread)->start;
        weights_join_family(thread, start->posix ? (uintptr_t)start->posix : (uintptr_t)start->c11);
        timer_charge_birth(thread);
    }
    /* It may now take a SIGPROF that has woken another thread, which returns before we handle it.
     */
    if (kept != mask)
        wait_excuse();
    lock_release_and_restore(&threads_lock, kept);
}

/* glibc puts a thread's descriptor at the top of its stack. Asking
 * pthread_getattr_np instead would give every thread a malloc arena. */
const struct thread_start *threads_enter(struct thread *thread)
{
    const struct thread_start *start = &life_of(thread)->start;
    const uintptr_t top = (uintptr_t)pthread_self();
    const size_t size = arch_stack_below_descriptor(start->stack_size);

    enter(thread, (struct address_range){top - size, top}, true);
    thread->frames_end = (uintptr_t)__builtin_frame_address(0);
    return start;
}

struct thread *threads_adopt_caller(void)
{
    struct thread *thread = current_thread;

    if (!thread && (thread = threads_prepare((struct thread_start){0})))
        enter(thread, stack_bounds_of_caller(), false);
    return thread;
}

/* Returns whether it was the last. Signals must be blocked. */
static bool retire(struct thread *thread)
{
    alternate_stack_give_back(thread);
    lock_take(&threads_lock);
    clocks_stop(thread);
    if (session->state == SESSION_RUNNING)
        weights_bequeath(thread);
    thread_free(thread);
    const bool was_last = thread_count() == 0;
    lock_release(&threads_lock);
    return was_last;
}

void threads_release_caller(void)
{
    if (!current_thread)
        return;
    const uint64_t mask = sys_block_signals();
    const bool blocks_sigprof = program_sigprof_is_blocked(mask);
    pthread_setspecific(exit_key, NULL);
    retire(current_thread);
    sys_restore_signals(mask | (blocks_sigprof ? SIGNAL_BIT(SIGPROF) : 0));
}

static void leave(void *argument)
{
    struct thread *thread = argument;

    /* Asking for a second round lets the program's own destructors be sampled first. */
    if (++life_of(thread)->destructor_rounds < 2 && pthread_setspecific(exit_key, thread) == 0)
        return;
    if (thread_count() == 1) { /* it goes on to run the atexit hooks */
        observer_stop();
        return;
    }
    const uint64_t mask = sys_block_signals();
    const bool was_last = retire(thread);
    /* A last tick may be pending, and there is no longer a stack for it. */
    sys_restore_signals(mask | SIGNAL_BIT(SIGPROF));
    if (was_last) /* or it would keep the process alive */
        observer_stop();
}

bool threads_init(void)
{
    sandbox_enter_thread();
    return pthread_key_create(&exit_key, leave) == 0 && threads_adopt_caller();
}
