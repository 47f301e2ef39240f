/* Children end in ways that involve two threads: both call exit at once, or one sends the process a
 * fatal signal and must not live to exit, or the last one leaves the atexit hooks to run. */
#include "target.h"

static pthread_barrier_t barrier;

BURN void burn_before_two_exits(void)
{
    spin(0.015);
}

BURN void burn_after_last_thread(void)
{
    spin(0.03);
}

static void *exit_together(void *unused)
{
    (void)unused;
    burn_before_two_exits();
    pthread_barrier_wait(&barrier);
    exit(5);
}

static void *terminate(void *unused)
{
    (void)unused;
    kill(getpid(), SIGTERM);
    _exit(1);
}

static int status_of_two(void *(*body)(void *))
{
    pid_t child = checked_fork();
    if (child == 0 && body)
        run_threads(2, body);
    if (child == 0 && atexit(burn_after_last_thread) == 0)
        pthread_exit(NULL);
    return wait_status(child);
}

int main(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    for (int round = 0; round < 10; round++) {
        CHECK(exited_with(status_of_two(exit_together), 5));
        CHECK(killed_by(status_of_two(terminate), SIGTERM));
        CHECK(exited_with(status_of_two(NULL), 0));
    }
    return ok();
}
