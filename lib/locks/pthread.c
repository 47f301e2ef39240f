/* The wrappers of libc's mutexes and read-write locks. Only a call that finds the lock taken is
 * timed. The fields that are read here are in glibc's public headers. */
#include <pthread.h>
#include <threads.h>

#include "lifecycle/linking/next.h"
#include "locks/contention.h"
#include "locks/mutex.h"

/* Unlike pthread_cleanup_push, these also see a longjmp out of a signal handler. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *, void (*)(void *), void *);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *, int);

/* Any of the wrapped calls. One that takes fewer arguments ignores the rest. */
typedef int lock_call(void *lock, uintptr_t second, uintptr_t third);

#define ANY(function) ((lock_call *)(void (*)(void))(function))

static void abandon(void *wait)
{
    contention_end_wait(wait, WAIT_ABANDONED);
}

static int wait_in(lock_call *call, void *lock, uintptr_t second, uintptr_t third,
                   struct lock_wait *wait)
{
    struct _pthread_cleanup_buffer cleanup;

    *wait = contention_begin_wait((uintptr_t)lock);
    _pthread_cleanup_push(&cleanup, abandon, wait);
    const int result = call(lock, second, third);
    _pthread_cleanup_pop(&cleanup, false);
    return result;
}

static enum wait_end end_of(int result, bool is_shared)
{
    if (result == 0 || result == EOWNERDEAD)
        return is_shared ? WAIT_ACQUIRED_SHARED : WAIT_ACQUIRED;
    return result == ETIMEDOUT || result == thrd_timedout ? WAIT_GAVE_UP : WAIT_MISTAKEN;
}

static NOT_INLINED int release_awaited(void *lock, lock_call *call, struct account *account)
{
    const struct release release = contention_begin_release(account);
    const int result = call(lock, 0, 0);

    contention_end_release(release);
    return result;
}

/* libc refuses some deadlines even if the lock is free. */
static bool is_valid(clockid_t clock, const struct timespec *deadline)
{
    return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && deadline &&
           (uint64_t)deadline->tv_nsec < NS_PER_S;
}

/* Mutexes */

static NOT_INLINED int wait_for_mutex(pthread_mutex_t *mutex, uintptr_t second, uintptr_t third,
                                      lock_call *call)
{
    const bool is_shared = mutex_kind(mutex) & MUTEX_SHARED;
    struct lock_wait wait;
    const int result = wait_in(call, mutex, second, third, &wait);

    contention_end_wait(&wait, result == 0 && mutex_is_nested(mutex) ? WAIT_MISTAKEN
                                                                     : end_of(result, is_shared));
    return result;
}

/* Trying would change priorities, and leave locked a robust mutex that cannot be recovered. */
static NOT_INLINED int take_busy_mutex(void *mutex, uintptr_t second, uintptr_t third,
                                       lock_call *call, lock_call *try)
{
    if (!try ||
        mutex_kind(mutex) & (MUTEX_ROBUST | MUTEX_INHERITS_PRIORITY | MUTEX_PROTECTS_PRIORITY)) {
        if (mutex_looks_free(mutex))
            return call(mutex, second, third);
    } else if (try(mutex, 0, 0) == 0) {
        return 0;
    }
    return wait_for_mutex(mutex, second, third, call);
}

/* A look at a mutex is 4 ns cheaper than a try, but misses a thread that takes it in the same
 * instant. That happens only to one that is in demand, which soon has an account. */
static inline int take_mutex(pthread_mutex_t *mutex, lock_call *try, lock_call *call,
                             uintptr_t second, uintptr_t third)
{
    if (__builtin_expect(PEEK(mutex->__data.__owner) || account_of((uintptr_t)mutex), false))
        return take_busy_mutex(mutex, second, third, call, try);
    return call(mutex, second, third);
}

static inline int release_mutex(void *mutex, lock_call *call)
{
    struct account *const account = account_in_debt((uintptr_t)mutex);

    return account && !mutex_is_nested(mutex) ? release_awaited(mutex, call, account)
                                              : call(mutex, 0, 0);
}

/* An allocator may lock before our constructor has run, and an old glibc's dlsym allocates. So
 * these start as libc's own, by their other names. */
#define NEXT_FROM_START(name)                                                                      \
    int libc_##name(pthread_mutex_t *);                                                            \
    __asm__(".symver libc_" #name ", __" #name "@" OLDEST_GLIBC);                                  \
    static struct next name##_next IN_TABLE("next") = {(void *)libc_##name, #name, NULL, false,    \
                                                       true}

NEXT_FROM_START(pthread_mutex_lock);
NEXT_FROM_START(pthread_mutex_trylock);
NEXT_FROM_START(pthread_mutex_unlock);

#define FOUND(name) ((lock_call *)name##_next.found)
#define TRY_MUTEX FOUND(pthread_mutex_trylock)

static __attribute__((constructor)) void find_calls(void)
{
    next_find_all();
}

EXPORTED int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    return take_mutex(mutex, TRY_MUTEX, FOUND(pthread_mutex_lock), 0, 0);
}

EXPORTED int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline)
{
    return take_mutex(mutex, TRY_MUTEX, ANY(NEXT(pthread_mutex_timedlock)), (uintptr_t)deadline, 0);
}

EXPORTED int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    return release_mutex(mutex, FOUND(pthread_mutex_unlock));
}

/* C11's are the same mutexes, but libc does not reach them through the names above. They are
 * not tried, since a library that emulates these calls may have another number for success. */

EXPORTED int mtx_lock(mtx_t *mutex)
{
    return take_mutex((void *)mutex, NULL, ANY(NEXT(mtx_lock)), 0, 0);
}

EXPORTED int mtx_timedlock(mtx_t *mutex, const struct timespec *deadline)
{
    return take_mutex((void *)mutex, NULL, ANY(NEXT(mtx_timedlock)), (uintptr_t)deadline, 0);
}

EXPORTED int mtx_unlock(mtx_t *mutex)
{
    return release_mutex(mutex, ANY(NEXT(mtx_unlock)));
}

EXPORTED int cnd_wait(cnd_t *condition, mtx_t *mutex)
{
    contention_release((uintptr_t)mutex);
    return NEXT(cnd_wait)(condition, mutex);
}

EXPORTED int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline)
{
    contention_release((uintptr_t)mutex);
    return NEXT(cnd_timedwait)(condition, mutex, deadline);
}

/* Read-write locks */

static NOT_INLINED int wait_for_rwlock(pthread_rwlock_t *lock, uintptr_t second, uintptr_t third,
                                       lock_call *call)
{
    const bool is_shared = lock->__data.__shared;
    struct lock_wait wait;
    const int result = wait_in(call, lock, second, third, &wait);

    contention_end_wait(&wait, end_of(result, is_shared));
    return result;
}

#define TRY_READING(lock) (NEXT(pthread_rwlock_tryrdlock)(lock) == 0)
#define TRY_WRITING(lock) (NEXT(pthread_rwlock_trywrlock)(lock) == 0)

EXPORTED int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
    return TRY_READING(lock) ? 0 : wait_for_rwlock(lock, 0, 0, ANY(NEXT(pthread_rwlock_rdlock)));
}

EXPORTED int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
    return TRY_WRITING(lock) ? 0 : wait_for_rwlock(lock, 0, 0, ANY(NEXT(pthread_rwlock_wrlock)));
}

EXPORTED int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *deadline)
{
    if (is_valid(CLOCK_REALTIME, deadline) && TRY_READING(lock))
        return 0;
    return wait_for_rwlock(lock, (uintptr_t)deadline, 0, ANY(NEXT(pthread_rwlock_timedrdlock)));
}

EXPORTED int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *deadline)
{
    if (is_valid(CLOCK_REALTIME, deadline) && TRY_WRITING(lock))
        return 0;
    return wait_for_rwlock(lock, (uintptr_t)deadline, 0, ANY(NEXT(pthread_rwlock_timedwrlock)));
}

/* Of several readers, the last to leave is the one that kept a writer waiting. */
static bool has_other_readers(pthread_rwlock_t *lock)
{
    enum { FLAG_BITS = 3 };

    return !PEEK(lock->__data.__cur_writer) && PEEK(lock->__data.__readers) >> FLAG_BITS > 1;
}

EXPORTED int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
    lock_call *const call = ANY(NEXT(pthread_rwlock_unlock));
    struct account *const account = account_in_debt((uintptr_t)lock);

    return account && !has_other_readers(lock) ? release_awaited(lock, call, account)
                                               : call(lock, 0, 0);
}

/* The calls that name a clock came in glibc 2.30, and moved into libc in 2.34. */

static int take_mutex_by(lock_call *call, void *mutex, clockid_t clock,
                         const struct timespec *deadline)
{
    if (!is_valid(clock, deadline))
        return call(mutex, (uintptr_t)clock, (uintptr_t)deadline);
    return take_mutex(mutex, TRY_MUTEX, call, (uintptr_t)clock, (uintptr_t)deadline);
}

static int read_by(lock_call *call, void *lock, clockid_t clock, const struct timespec *deadline)
{
    if (is_valid(clock, deadline) && TRY_READING(lock))
        return 0;
    return wait_for_rwlock(lock, (uintptr_t)clock, (uintptr_t)deadline, call);
}

static int write_by(lock_call *call, void *lock, clockid_t clock, const struct timespec *deadline)
{
    if (is_valid(clock, deadline) && TRY_WRITING(lock))
        return 0;
    return wait_for_rwlock(lock, (uintptr_t)clock, (uintptr_t)deadline, call);
}

#define WRAP_VERSION(wrapper, name, version, take)                                                 \
    WRAPS_LATE(wrapper, name, version);                                                            \
    EXPORTED int wrapper(void *lock, clockid_t clock, const struct timespec *deadline)             \
    {                                                                                              \
        return take(ANY(NEXT_OF(wrapper)), lock, clock, deadline);                                 \
    }

#define WRAP_WITH_CLOCK(name, take)                                                                \
    WRAP_VERSION(versioned_##name, name, "GLIBC_2.30", take)                                       \
    WRAP_VERSION(versioned_##name##_in_libc, name, "GLIBC_2.34", take)

WRAP_WITH_CLOCK(pthread_mutex_clocklock, take_mutex_by)
WRAP_WITH_CLOCK(pthread_rwlock_clockrdlock, read_by)
WRAP_WITH_CLOCK(pthread_rwlock_clockwrlock, write_by)
