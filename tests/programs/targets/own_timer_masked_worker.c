/* Has its own ITIMER_PROF, and a worker that blocks every signal. Its ticks go to the main thread,
 * never to the worker, and the worker is sampled all the same. */
#include "target.h"

static pthread_t main_thread;
static volatile sig_atomic_t ticks;

BURN void burn_in_masked_worker(void)
{
    spin(0.4);
}

static void count_tick(int number)
{
    CHECK(number == SIGPROF && pthread_equal(pthread_self(), main_thread));
    ticks++;
}

static void *worker(void *unused)
{
    burn_in_masked_worker();
    return unused;
}

int main(void)
{
    sigset_t all, before;
    pthread_t thread;

    main_thread = pthread_self();
    handle_signal(SIGPROF, count_tick, SA_RESTART);
    sigfillset(&all);
    CHECK(pthread_sigmask(SIG_BLOCK, &all, &before) == 0);
    start_threads(&thread, 1, 0, worker);
    CHECK(pthread_sigmask(SIG_SETMASK, &before, NULL) == 0);
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL) == 0);
    join_threads(&thread, 1);
    CHECK(ticks >= 5 && ticks <= 35); /* 20 when exact */
    return ok();
}
