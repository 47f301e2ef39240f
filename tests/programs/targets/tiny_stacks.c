/* Threads with PTHREAD_STACK_MIN stacks compute with only 1 KiB left, too little for a signal
 * frame. The threads can be created and none overflows. */
#include "target.h"
#include <alloca.h>
#include <limits.h>

enum { HEADROOM = 1024 };

BURN void burn_on_full_stack(void)
{
    spin(0.125);
}

static void *worker(void *unused)
{
    pthread_attr_t attributes;
    void *lowest;
    size_t size;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    CHECK(pthread_attr_getstack(&attributes, &lowest, &size) == 0);
    pthread_attr_destroy(&attributes);

    ssize_t spare = (char *)__builtin_frame_address(0) - (char *)lowest - HEADROOM - 256;
    CHECK(spare > 0);
    volatile char *buffer = alloca(spare);
    buffer[0] = 42;
    burn_on_full_stack();
    CHECK(buffer[0] == 42);
    return unused;
}

int main(void)
{
    pthread_t threads[4];
    thread_cpu(); /* binds the symbol now: lazy binding needs more stack than is left */
    start_threads(threads, COUNT(threads), PTHREAD_STACK_MIN, worker);
    join_threads(threads, COUNT(threads));
    return ok();
}
