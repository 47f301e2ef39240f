/* A new thread needs its clock, and a stack for our handler, before it runs the program's code. */
#include <pthread.h>
#include <threads.h>

#include "lifecycle/linking/next.h"
#include "lifecycle/load.h"
#include "lifecycle/threads.h"
#include "lifecycle/wall/observer.h"
#include "signal/program/sigprof.h"
#include "signal/state/session.h"

/* These end in a jump, which leaves no frame of ours on the thread's stack. */
static void *start_posix_thread(void *thread)
{
    const struct thread_start *start = threads_enter(thread);

    return start->posix(start->argument);
}

static int start_c11_thread(void *thread)
{
    const struct thread_start *start = threads_enter(thread);

    return start->c11(start->argument);
}

static size_t stack_size_for(const pthread_attr_t *attributes)
{
    pthread_attr_t defaults;
    size_t size = 0;

    if (attributes) {
        pthread_attr_getstacksize(attributes, &size);
    } else if (pthread_attr_init(&defaults) == 0) {
        pthread_attr_getstacksize(&defaults, &size);
        pthread_attr_destroy(&defaults);
    }
    return size;
}

static struct thread *prepare(const pthread_attr_t *attributes, struct thread_start start)
{
    if (!library_is_loaded() || !session_is_ours())
        return NULL;
    start.stack_size = stack_size_for(attributes);
    return threads_prepare(start);
}

/* If the thread cannot start, what we took for it may be just what was missing: try without. */
EXPORTED int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
    struct thread *thread =
        prepare(attributes, (struct thread_start){.posix = routine, .argument = argument});
    const bool bequeathed = program_sigprof_bequeath();
    int error = thread ? NEXT(pthread_create)(id, attributes, start_posix_thread, thread) : EAGAIN;

    if (error && thread)
        threads_release(thread);
    if (error)
        error = NEXT(pthread_create)(id, attributes, routine, argument);
    if (error == EAGAIN && session_is_ours()) {
        threads_make_room();
        error = NEXT(pthread_create)(id, attributes, routine, argument);
        observer_start();
    }
    program_sigprof_reclaim(bequeathed);
    return error;
}

EXPORTED int thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
    struct thread *thread =
        prepare(NULL, (struct thread_start){.c11 = routine, .argument = argument});
    const bool bequeathed = program_sigprof_bequeath();
    int result = thread ? NEXT(thrd_create)(id, start_c11_thread, thread) : thrd_nomem;

    if (result != thrd_success && thread)
        threads_release(thread);
    if (result != thrd_success)
        result = NEXT(thrd_create)(id, routine, argument);
    if (result != thrd_success && session_is_ours()) {
        threads_make_room();
        result = NEXT(thrd_create)(id, routine, argument);
        observer_start();
    }
    program_sigprof_reclaim(bequeathed);
    return result;
}
