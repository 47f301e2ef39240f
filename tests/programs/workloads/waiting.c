/* One thread that computes, sleeps and waits in a 20/30/40/10 split of wall time.
 * It prints wall seconds, and fails if a wait is cut short. */
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>

#include "truth.h"

static void insist(int holds, const char *call)
{
    if (!holds) {
        perror(call);
        exit(1);
    }
}

FRAME void in_computing(void)
{
    for (const double end = seconds(CLOCK_MONOTONIC) + 0.020; seconds(CLOCK_MONOTONIC) < end;)
        compute(2000);
}

FRAME void in_nanosleep(void)
{
    insist(nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL) == 0, "nanosleep");
}

FRAME void in_poll(void)
{
    insist(poll(NULL, 0, 40) == 0, "poll");
}

FRAME void in_condition_wait(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    const double end = seconds(CLOCK_MONOTONIC) + 0.010;
    const struct timespec until = {(time_t)end, (long)((end - (double)(time_t)end) * 1e9)};

    pthread_mutex_lock(&mutex);
    while (pthread_cond_clockwait(&never, &mutex, CLOCK_MONOTONIC, &until) == 0) {
    }
    pthread_mutex_unlock(&mutex);
}

int main(int argc, char **argv)
{
    void (*const steps[])(void) = {in_computing, in_nanosleep, in_poll, in_condition_wait};
    const char *const names[] = {"in_computing", "in_nanosleep", "in_poll", "in_condition_wait"};
    double spent[4] = {0}, last = seconds(CLOCK_MONOTONIC);
    const double end = last + (argc > 1 ? atof(argv[1]) : 4);

    for (int step = 0; last < end || step != 0; step = (step + 1) % 4) {
        steps[step]();
        double now = seconds(CLOCK_MONOTONIC);
        spent[step] += now - last;
        last = now;
    }
    for (int step = 0; step < 4; step++)
        print_truth(names[step], spent[step]);
}
