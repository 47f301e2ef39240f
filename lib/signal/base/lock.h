/* A lock that a sampling handler only ever tries. Its holder must have all signals blocked, so that
 * no handler can wait for its own thread. Zero is unlocked. Signal-safe. */
#ifndef BASE_LOCK_H
#define BASE_LOCK_H

#include <linux/futex.h>
#include <stdatomic.h>

#include "signal/base/sys.h"

enum { LOCK_FREE, LOCK_HELD, LOCK_AWAITED };

struct lock {
    atomic_int state;
};

static inline bool lock_try(struct lock *lock)
{
    return atomic_load_explicit(&lock->state, memory_order_relaxed) == LOCK_FREE &&
           atomic_compare_exchange_strong(&lock->state, &(int){LOCK_FREE}, LOCK_HELD);
}

/* Tries for about that long, without giving up the processor. */
static inline bool lock_try_for(struct lock *lock, uint64_t ns)
{
    if (lock_try(lock))
        return true;
    for (const uint64_t end = vdso_time(CLOCK_MONOTONIC) + ns; vdso_time(CLOCK_MONOTONIC) < end;) {
        arch_relax();
        if (lock_try(lock))
            return true;
    }
    return false;
}

/* Sleeps until the lock is had, or has not changed hands for `patience`, which may be NULL. */
static inline bool lock_take_within(struct lock *lock, const struct timespec *patience)
{
    if (lock_try(lock))
        return true;
    while (atomic_exchange(&lock->state, LOCK_AWAITED) != LOCK_FREE) {
        if (sys(futex, &lock->state, FUTEX_WAIT_PRIVATE, LOCK_AWAITED, patience) == -ETIMEDOUT)
            return false;
    }
    return true;
}

static inline void lock_take(struct lock *lock)
{
    lock_take_within(lock, NULL);
}

static inline void lock_release(struct lock *lock)
{
    if (atomic_exchange(&lock->state, LOCK_FREE) == LOCK_AWAITED)
        sys(futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
}

/* For a caller that has not blocked signals yet. Returns the mask to restore. */
static inline uint64_t lock_take_unsignalled(struct lock *lock)
{
    const uint64_t mask = sys_block_signals();

    lock_take(lock);
    return mask;
}

static inline void lock_release_and_restore(struct lock *lock, uint64_t mask)
{
    lock_release(lock);
    sys_restore_signals(mask);
}

#endif
