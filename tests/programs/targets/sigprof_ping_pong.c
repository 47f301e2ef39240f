/* Samples its own worker with pthread_kill, and waits for the handler each time, as V8's profiler
 * does. No signal is merged with one of ours. */
#include "target.h"
#include <semaphore.h>

static sem_t handled;
static _Atomic int finished;

BURN void burn_while_signalled(void)
{
    spin(0.4);
}

static void acknowledge(int number)
{
    CHECK(number == SIGPROF && sem_post(&handled) == 0);
}

static void *worker(void *unused)
{
    burn_while_signalled();
    finished = 1;
    while (finished == 1)
        usleep(1000);
    return unused;
}

int main(void)
{
    pthread_t thread;

    sem_init(&handled, 0, 0);
    handle_signal(SIGPROF, acknowledge, SA_RESTART);
    start_threads(&thread, 1, 0, worker);
    while (!finished) {
        CHECK(pthread_kill(thread, SIGPROF) == 0);
        CHECK(sem_timedwait(&handled, &(struct timespec){.tv_sec = time(NULL) + 30}) == 0);
        usleep(100);
    }
    finished = 2;
    join_threads(&thread, 1);
    return ok();
}
