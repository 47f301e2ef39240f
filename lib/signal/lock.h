/* A lock that a sampling handler only ever tries. Its holder must have all signals blocked, so that
 * no handler can wait for its own thread. Zero is unlocked. Signal-safe. */
#ifndef SIGNAL_LOCK_H
#define SIGNAL_LOCK_H

#include <stdatomic.h>

#include "signal/sys.h"

struct lock {
    atomic_bool held;
};

static inline bool lock_try(struct lock *lock)
{
    return !atomic_load_explicit(&lock->held, memory_order_relaxed) &&
           !atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
}

/* Tries for about that long, without giving up the processor. */
static inline bool lock_try_for(struct lock *lock, uint64_t ns)
{
    if (lock_try(lock))
        return true;
    for (const uint64_t end = time_now(CLOCK_MONOTONIC) + ns; time_now(CLOCK_MONOTONIC) < end;) {
        arch_relax();
        if (lock_try(lock))
            return true;
    }
    return false;
}

/* Sleeps between tries, so that a holder of lower priority gets to run. */
static inline bool lock_take_within(struct lock *lock, uint64_t ns)
{
    const uint64_t start = time_now(CLOCK_MONOTONIC);

    while (!lock_try_for(lock, 10 * NS_PER_US)) {
        if (time_now(CLOCK_MONOTONIC) - start > ns)
            return false;
        sys_sleep(50 * NS_PER_US);
    }
    return true;
}

static inline void lock_take(struct lock *lock)
{
    lock_take_within(lock, UINT64_MAX);
}

static inline void lock_release(struct lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

#endif
