/* Cancels busy threads, at once and at their next wait. A request that is pending does not act
 * inside our handler, and every clean-up runs. C11 threads work beside them. */
#include "target.h"
#include <threads.h>

static _Atomic int started, cleaned;

BURN void burn_with_cancel_pending(void)
{
    spin(0.015);
}

BURN int burn_in_c11_thread(void *unused)
{
    (void)unused;
    spin(0.3);
    return -7;
}

static void clean(void *unused)
{
    (void)unused;
    cleaned++;
}

static void *worker(void *asynchronous)
{
    pthread_cleanup_push(clean, NULL);
    started++;
    burn_with_cancel_pending();
    if (asynchronous)
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); // NOLINT: the point of the test
    for (;;)
        asynchronous ? spin_once() : (void)pause();
    pthread_cleanup_pop(0);
    return NULL;
}

int main(void)
{
    pthread_t threads[2];
    thrd_t c11_thread;
    int result;

    CHECK(thrd_create(&c11_thread, burn_in_c11_thread, NULL) == thrd_success);
    for (int round = 1; round <= 12; round++) {
        start_threads(threads, 2, 0, worker);
        while (started < 2 * round)
            usleep(100);
        CHECK(pthread_cancel(threads[0]) == 0);
        usleep(20000);
        CHECK(pthread_cancel(threads[1]) == 0);
        join_threads(threads, 2);
        CHECK(cleaned == 2 * round);
    }
    CHECK(thrd_join(c11_thread, &result) == thrd_success && result == -7);
    return ok();
}
