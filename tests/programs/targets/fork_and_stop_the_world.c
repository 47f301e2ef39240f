/* Two threads fork while a collector keeps suspending both with a signal. No deadlock. */
#include "target.h"
#include <semaphore.h>

static sem_t suspended;
static _Atomic int collections, finished;

BURN void burn_after_collections(void)
{
    spin(0.3);
}

static void suspend(int number)
{
    const int collection = collections, saved_errno = errno;

    (void)number;
    sem_post(&suspended);
    while (collections == collection)
        usleep(50);
    errno = saved_errno;
}

static void *forker(void *unused)
{
    while (!finished) {
        pid_t child = checked_fork();
        if (child == 0)
            _exit(0);
        CHECK(exited_with(wait_status(child), 0));
    }
    return unused;
}

int main(void)
{
    pthread_t threads[2];

    sem_init(&suspended, 0, 0);
    handle_signal(SIGUSR1, suspend, SA_RESTART);
    start_threads(threads, 2, 0, forker);
    for (; collections < 60; collections++) {
        usleep(500);
        CHECK(pthread_kill(threads[0], SIGUSR1) == 0 && pthread_kill(threads[1], SIGUSR1) == 0);
        for (int i = 0; i < 2; i++)
            CHECK(sem_timedwait(&suspended, &(struct timespec){.tv_sec = time(NULL) + 30}) == 0);
    }
    finished = 1;
    join_threads(threads, 2);
    burn_after_collections();
    return ok();
}
