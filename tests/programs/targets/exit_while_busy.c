/* Calls exit while other threads are still computing, allocating and starting threads.
 * The process ends promptly with status 0 and a complete profile. */
#include "target.h"

static _Atomic int bursts;

BURN void burn_until_exit(void)
{
    spin(0.001);
}

static void *task(void *unused)
{
    void *volatile block = malloc(100000);
    burn_until_exit();
    free(block);
    bursts++;
    return unused;
}

static void *worker(void *index)
{
    for (;;) {
        if (index == 0)
            run_threads(1, task);
        else
            task(NULL);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[4];
    start_threads(threads, COUNT(threads), 0, worker);
    while (bursts < 500)
        usleep(5000);
    exit(ok());
}
