/* Prints the nanoseconds that one lock and unlock take, at best, when nobody else wants the lock.
 *     lock_cost alone|mutex|read|write
 * Or the time for each turn of four threads that do nothing but contend.
 *     lock_cost crowd
 */
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "workloads/truth.h"

enum { PAIRS = 100000, ROUNDS = 100, THREADS = 4, TURNS = 500000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;

#define TIME_PAIRS(name, take, release, lock)                                                      \
    static double name(void)                                                                       \
    {                                                                                              \
        const double start = seconds(CLOCK_MONOTONIC);                                             \
        for (int i = 0; i < PAIRS; i++) {                                                          \
            take(lock);                                                                            \
            release(lock);                                                                         \
        }                                                                                          \
        return (seconds(CLOCK_MONOTONIC) - start) / PAIRS;                                         \
    }

TIME_PAIRS(time_mutex, pthread_mutex_lock, pthread_mutex_unlock, &mutex)
TIME_PAIRS(time_reading, pthread_rwlock_rdlock, pthread_rwlock_unlock, &rwlock)
TIME_PAIRS(time_writing, pthread_rwlock_wrlock, pthread_rwlock_unlock, &rwlock)

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void *contend(void *unused)
{
    for (int i = 0; i < TURNS; i++) {
        pthread_mutex_lock(&mutex);
        compute(200);
        pthread_mutex_unlock(&mutex);
        compute(200);
    }
    return unused;
}

static double time_crowd(void)
{
    const double start = seconds(CLOCK_MONOTONIC);
    pthread_t threads[THREADS];

    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, contend, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return (seconds(CLOCK_MONOTONIC) - start) / (THREADS * TURNS);
}

static double best_of(double (*measure)(void))
{
    double best = 1;

    for (int round = 0; round < ROUNDS; round++) {
        const double time = measure();
        best = time < best ? time : best;
    }
    return best;
}

int main(int argc, char **argv)
{
    const char *const kind = argc > 1 ? argv[1] : "mutex";
    pthread_t thread;

    if (strcmp(kind, "alone") != 0)
        pthread_create(&thread, NULL, idle, NULL);
    printf("%.2f\n", 1e9 * (strcmp(kind, "crowd") == 0   ? time_crowd()
                            : strcmp(kind, "read") == 0  ? best_of(time_reading)
                            : strcmp(kind, "write") == 0 ? best_of(time_writing)
                                                         : best_of(time_mutex)));
}
