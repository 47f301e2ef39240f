/* Comes before each target that is built for an older glibc. In place of the calls that glibc 2.28
 * lacks, it gives what a program of that time would do. */
#ifndef WIDE_OLDER_GLIBC_H
#define WIDE_OLDER_GLIBC_H

#include <features.h>

#if !__GLIBC_PREREQ(2, 34)
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#define _Fork fork
#define execveat(folder, path, arguments, variables, flags) execve(path, arguments, variables)
#define closefrom(first) close_range(first, ~0u, 0)
#define sem_clockwait(semaphore, clock, end) sem_timedwait(semaphore, on_wall(clock, end))
#define pthread_cond_clockwait(condition, mutex, clock, end)                                       \
    pthread_cond_timedwait(condition, mutex, on_wall(clock, end))

static inline int close_range(unsigned first, unsigned last, int flags)
{
    for (unsigned number = first; number <= last && number < 4096; number++)
        close((int)number);
    return flags;
}

static inline const struct timespec *on_wall(clockid_t clock, const struct timespec *end)
{
    static _Thread_local struct timespec wall;
    struct timespec now;

    clock_gettime(clock, &now);
    clock_gettime(CLOCK_REALTIME, &wall);
    const long ns =
        wall.tv_nsec + (end->tv_sec - now.tv_sec) * 1000000000 + end->tv_nsec - now.tv_nsec;
    wall = (struct timespec){wall.tv_sec + ns / 1000000000, ns % 1000000000};
    return &wall;
}
#endif

#endif
