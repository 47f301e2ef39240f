/* Works for half of each period and waits for the next, as a game, an audio or a control loop does.
 * It fails if a wait is cut short.
 *
 *     frame_loop SECONDS PERIOD_US sleep|timerfd|condition|spin [THREADS [CALLS_EVERY_US]]
 *
 * With the last, it also makes a system call that often while it works. */
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "truth.h"

enum { MAX_THREADS = 16 };

struct loop {
    pthread_t thread;
    double origin, next_call;
    long frame;
    int timer;
    double update, render, busy_wait;
};

static struct loop loops[MAX_THREADS];
static double length, period, call_spacing;
static const char *way;

static double time_at(const struct loop *loop, double part)
{
    return loop->origin + period * ((double)loop->frame + part);
}

static inline __attribute__((always_inline)) void work_until(struct loop *loop, double part)
{
    for (double now; (now = seconds(CLOCK_MONOTONIC)) < time_at(loop, part); compute(500)) {
        if (call_spacing > 0 && now >= loop->next_call) {
            loop->next_call = now + call_spacing;
            lseek(loop->timer, 0, SEEK_CUR);
        }
    }
}

FRAME void in_update(struct loop *loop)
{
    work_until(loop, 0.15);
}

FRAME void in_render(struct loop *loop)
{
    work_until(loop, 0.5);
}

FRAME void in_busy_wait(struct loop *loop)
{
    work_until(loop, 1);
}

static int wait_on_condition(const struct timespec *end)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_condattr_t attributes;
    pthread_cond_t never;

    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&never, &attributes);
    pthread_mutex_lock(&mutex);
    const int result = pthread_cond_timedwait(&never, &mutex, end);
    pthread_mutex_unlock(&mutex);
    return result == ETIMEDOUT;
}

static int sleep_until(const struct loop *loop, double deadline)
{
    const time_t whole = (time_t)deadline;
    const struct timespec end = {whole, (long)((deadline - (double)whole) * 1e9)};
    uint64_t expiries;

    if (strcmp(way, "condition") == 0)
        return wait_on_condition(&end);
    if (strcmp(way, "timerfd") != 0)
        return clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == 0;
    timerfd_settime(loop->timer, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = end}, NULL);
    return read(loop->timer, &expiries, sizeof expiries) == sizeof expiries;
}

static void *run(void *argument)
{
    struct loop *const loop = argument;

    loop->timer = timerfd_create(CLOCK_MONOTONIC, 0);
    loop->origin = seconds(CLOCK_MONOTONIC);
    while ((double)loop->frame * period < length) {
        const double start = thread_seconds();
        in_update(loop);
        const double middle = thread_seconds();
        in_render(loop);
        const double end = thread_seconds();
        loop->update += middle - start;
        loop->render += end - middle;
        if (strcmp(way, "spin") == 0) {
            in_busy_wait(loop);
            loop->busy_wait += thread_seconds() - end;
        } else if (!sleep_until(loop, time_at(loop, 1))) {
            fputs("a wait was cut short\n", stderr);
            exit(1);
        }
        loop->frame = (long)((seconds(CLOCK_MONOTONIC) - loop->origin) / period + 1e-6);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    const int threads = argc > 4 ? atoi(argv[4]) : 1;

    if (argc < 4 || threads < 1 || threads > MAX_THREADS)
        return 2;
    length = atof(argv[1]);
    period = atof(argv[2]) / 1e6;
    way = argv[3];
    call_spacing = argc > 5 ? atof(argv[5]) / 1e6 : 0;

    for (int i = 1; i < threads; i++)
        pthread_create(&loops[i].thread, NULL, run, &loops[i]);
    run(loops);
    for (int i = 1; i < threads; i++) {
        pthread_join(loops[i].thread, NULL);
        loops->update += loops[i].update;
        loops->render += loops[i].render;
        loops->busy_wait += loops[i].busy_wait;
    }
    print_truth("in_update", loops->update);
    print_truth("in_render", loops->render);
    if (loops->busy_wait > 0)
        print_truth("in_busy_wait", loops->busy_wait);
    return 0;
}
