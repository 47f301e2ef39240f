/* One thread holds a lock for long and for short spells, and another waits for it. A second lock is
 * taken far more often and never waited for, and a third thread waits on a condition. Each line has
 * a function, the seconds that it waited or made the other wait, and how many of those are in doubt
 * because the waiter was preempted between its readings of the clock.
 *
 *     lock_mix KIND [SECONDS]
 *
 * The kind "crowd" has four threads that do nothing but contend, and prints their number of waits
 * too.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <threads.h>
#include <unistd.h>

#include "truth.h"

static pthread_mutex_t mutex, private = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static mtx_t c11_mutex;
static const struct timespec never = {.tv_sec = 1L << 33};

#define CALL(name, call)                                                                           \
    static int name(void)                                                                          \
    {                                                                                              \
        return call;                                                                               \
    }

CALL(lock, pthread_mutex_lock(&mutex))
CALL(unlock, pthread_mutex_unlock(&mutex))
CALL(lock_timed, pthread_mutex_timedlock(&mutex, &never))
CALL(lock_by_clock, pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &never))
CALL(lock_to_read, pthread_rwlock_rdlock(&rwlock))
CALL(lock_to_write, pthread_rwlock_wrlock(&rwlock))
CALL(unlock_rwlock, pthread_rwlock_unlock(&rwlock))
CALL(lock_c11, mtx_lock(&c11_mutex))
CALL(unlock_c11, mtx_unlock(&c11_mutex))

static const struct kind {
    const char *name;
    int (*hold)(void), (*await)(void), (*release)(void);
} kinds[] =
    {
        {"mutex", lock, lock, unlock},
        {"recursive", lock, lock, unlock},
        {"robust", lock, lock, unlock},
        {"timed", lock_timed, lock_by_clock, unlock},
        {"reader", lock_to_write, lock_to_read, unlock_rwlock},
        {"writer", lock_to_read, lock_to_write, unlock_rwlock},
        {"c11", lock_c11, lock_c11, unlock_c11},
        {"crowd", lock, lock, unlock},
},
  *kind = kinds;

static struct account {
    double seconds, doubtful;
    long waits;
} accounts[2], *volatile holder = accounts;

static sem_t held, passed;
static double end;

static bool kind_is(const char *name)
{
    return strcmp(kind->name, name) == 0;
}

static long preemptions(void)
{
    struct rusage usage;

    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
}

FRAME void in_waiter(void)
{
    const long before = preemptions();
    const double start = seconds(CLOCK_MONOTONIC);

    kind->await();
    const double waited = seconds(CLOCK_MONOTONIC) - start;
    holder->seconds += waited;
    holder->doubtful += preemptions() != before ? waited : 0;
    holder->waits++;
    kind->release();
}

/* Its release leaves the lock held. */
FRAME void in_nested_hold(void)
{
    lock();
    unlock();
    __asm__ volatile("");
}

#define HOLDER(name, number, microseconds)                                                         \
    FRAME void name(void)                                                                          \
    {                                                                                              \
        kind->hold();                                                                              \
        holder = &accounts[number];                                                                \
        sem_post(&held);                                                                           \
        usleep(microseconds);                                                                      \
        if (kind_is("recursive"))                                                                  \
            in_nested_hold();                                                                      \
        kind->release(); /* a tail call */                                                         \
    }

HOLDER(in_long_hold, 0, 12000)
HOLDER(in_short_hold, 1, 1500)

FRAME void in_uncontended(void)
{
    for (int i = 0; i < 10000; i++) {
        pthread_mutex_lock(&private);
        pthread_mutex_unlock(&private);
    }
}

FRAME void *in_condition(void *unused)
{
    static pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

    for (pthread_mutex_lock(&own);;) {
        const struct timespec soon = {.tv_sec = time(NULL) + 1};
        pthread_cond_timedwait(&condition, &own, &soon);
    }
    return unused;
}

static void *wait_in_turn(void *unused)
{
    while (sem_wait(&held) == 0) {
        in_waiter();
        sem_post(&passed);
    }
    return unused;
}

FRAME void *in_crowd(void *unused)
{
    while (seconds(CLOCK_MONOTONIC) < end) {
        if (pthread_mutex_trylock(&mutex) != 0) {
            in_waiter();
            continue;
        }
        compute(2000);
        unlock();
    }
    return unused;
}

static void print(const char *function, struct account account)
{
    printf("%s %.6f %.6f\n", function, account.seconds, account.doubtful);
}

static void run_crowd(void)
{
    pthread_t threads[4];

    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, in_crowd, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    print("in_waiter", accounts[0]);
    print("in_crowd", accounts[0]);
    printf("waits %ld\n", accounts[0].waits);
}

static void run_in_turns(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, wait_in_turn, NULL);
    pthread_create(&thread, NULL, in_condition, NULL);
    while (seconds(CLOCK_MONOTONIC) < end) {
        for (int i = 0; i < 5; i++) {
            i == 0 ? in_long_hold() : in_short_hold();
            sem_wait(&passed);
        }
        in_uncontended();
    }
    print("in_waiter", (struct account){.seconds = accounts[0].seconds + accounts[1].seconds,
                                        .doubtful = accounts[0].doubtful + accounts[1].doubtful});
    print("in_long_hold", accounts[0]);
    print("in_short_hold", accounts[1]);
}

int main(int argc, char **argv)
{
    pthread_mutexattr_t attributes;

    while (argc > 1 && !kind_is(argv[1])) {
        if (++kind == kinds + sizeof kinds / sizeof *kinds)
            return 2;
    }
    pthread_mutexattr_init(&attributes);
    if (kind_is("recursive"))
        pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    if (kind_is("robust"))
        pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&mutex, &attributes);
    mtx_init(&c11_mutex, mtx_plain);
    sem_init(&held, 0, 0);
    sem_init(&passed, 0, 0);
    end = seconds(CLOCK_MONOTONIC) + (argc > 2 ? atof(argv[2]) : 3);
    kind_is("crowd") ? run_crowd() : run_in_turns();
}
