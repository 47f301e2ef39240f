/* Every kind of mutex and read-write lock gives the results that it should, free or contended, and
 * leaves errno alone. */
#include "target.h"
#include <semaphore.h>

static pthread_mutex_t *mutex;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static const struct timespec past, malformed = {.tv_nsec = -1};
static sem_t held;
static long count;

static void make_mutex(int type, int robustness, int protocol, int sharing)
{
    pthread_mutexattr_t attributes;

    CHECK(pthread_mutexattr_init(&attributes) == 0);
    CHECK(pthread_mutexattr_settype(&attributes, type) == 0);
    CHECK(pthread_mutexattr_setrobust(&attributes, robustness) == 0);
    CHECK(pthread_mutexattr_setprotocol(&attributes, protocol) == 0);
    CHECK(pthread_mutexattr_setpshared(&attributes, sharing) == 0);
    CHECK(pthread_mutex_init(mutex, &attributes) == 0);
}

BURN void *burn_in_turns(void *unused)
{
    FOR_CPU (0.02) {
        errno = EDOM;
        CHECK(pthread_mutex_lock(mutex) == 0);
        const long before = count;
        spin_once();
        CHECK(count++ == before);
        CHECK(pthread_mutex_unlock(mutex) == 0 && errno == EDOM);
    }
    return unused;
}

static void *give_up(void *unused)
{
    struct timespec soon;

    clock_gettime(CLOCK_MONOTONIC, &soon);
    soon.tv_nsec += soon.tv_nsec < 990000000 ? 2000000 : 0;
    CHECK(pthread_mutex_trylock(mutex) == EBUSY);
    CHECK(pthread_mutex_timedlock(mutex, &past) == ETIMEDOUT);
    CHECK(pthread_mutex_timedlock(mutex, &malformed) == EINVAL);
    CHECK(pthread_mutex_unlock(mutex) == EPERM);
    CHECK(pthread_rwlock_timedrdlock(&rwlock, &past) == ETIMEDOUT);
    CHECK(pthread_rwlock_timedwrlock(&rwlock, &past) == ETIMEDOUT);
#if __GLIBC_PREREQ(2, 30)
    CHECK(pthread_mutex_clocklock(mutex, CLOCK_MONOTONIC, &soon) == ETIMEDOUT);
    CHECK(pthread_rwlock_clockrdlock(&rwlock, CLOCK_MONOTONIC, &soon) == ETIMEDOUT);
    CHECK(pthread_rwlock_clockwrlock(&rwlock, CLOCK_MONOTONIC, &soon) == ETIMEDOUT);
#endif
    return unused;
}

static void check_refusals(int type)
{
    const int second_time = type == PTHREAD_MUTEX_RECURSIVE ? 0 : EDEADLK;

    make_mutex(type, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE, PTHREAD_PROCESS_PRIVATE);
    CHECK(pthread_rwlock_timedwrlock(&rwlock, &malformed) == EINVAL);
    CHECK(pthread_rwlock_timedwrlock(&rwlock, &past) == 0);
    CHECK(pthread_rwlock_wrlock(&rwlock) == EDEADLK && pthread_rwlock_rdlock(&rwlock) == EDEADLK);
    CHECK(pthread_mutex_timedlock(mutex, &past) == 0);
    CHECK(pthread_mutex_lock(mutex) == second_time);
    run_threads(1, give_up);
    CHECK(pthread_mutex_unlock(mutex) == 0);
    CHECK(pthread_mutex_unlock(mutex) == (second_time ? EPERM : 0));
    CHECK(pthread_mutex_unlock(mutex) == EPERM && pthread_rwlock_unlock(&rwlock) == 0);
}

static void *die_holding(void *unused)
{
    CHECK(pthread_mutex_lock(mutex) == 0 && sem_post(&held) == 0);
    usleep(10000);
    return unused;
}

static void check_dead_owner(void)
{
    pthread_t owner;

    make_mutex(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE,
               PTHREAD_PROCESS_PRIVATE);
    for (int repairs = 1; repairs >= 0; repairs--) {
        start_threads(&owner, 1, 0, die_holding);
        CHECK(sem_wait(&held) == 0 && pthread_mutex_lock(mutex) == EOWNERDEAD);
        CHECK(!repairs || pthread_mutex_consistent(mutex) == 0);
        CHECK(pthread_mutex_unlock(mutex) == 0);
        join_threads(&owner, 1);
    }
    CHECK(pthread_mutex_lock(mutex) == ENOTRECOVERABLE);
    CHECK(pthread_mutex_lock(mutex) == ENOTRECOVERABLE);
}

static void check_between_processes(void)
{
    make_mutex(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE,
               PTHREAD_PROCESS_SHARED);
    const pid_t child = checked_fork();
    burn_in_turns(NULL);
    if (child == 0)
        _exit(0);
    CHECK(exited_with(wait_status(child), 0));
}

int main(void)
{
    static const int types[] = {PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_RECURSIVE,
                                PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_ADAPTIVE_NP};

    mutex = mmap(NULL, sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                 -1, 0);
    CHECK(mutex != MAP_FAILED && sem_init(&held, 0, 0) == 0);
    check_between_processes();
    for (int i = 0; i < 2 * COUNT(types); i++) {
        make_mutex(types[i / 2], i % 2 ? PTHREAD_MUTEX_ROBUST : PTHREAD_MUTEX_STALLED,
                   i == 2 ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE, PTHREAD_PROCESS_PRIVATE);
        run_threads(3, burn_in_turns);
    }
    check_refusals(PTHREAD_MUTEX_RECURSIVE);
    check_refusals(PTHREAD_MUTEX_ERRORCHECK);
    check_dead_owner();
    return ok();
}
