/* What libsampler-locks.so offers to the library, whose wrappers of waits are there anyway, and to
 * the Java agent. None of it changes errno. */
#ifndef SAMPLE_LOCK_HOOKS_H
#define SAMPLE_LOCK_HOOKS_H

#include <pthread.h>

#include "signal/base/sys.h"

typedef long system_call(long number, long a, long b, long c, long d, long e, long f);

/* No address has this bit. */
#define RUNTIME_LOCK (UINT64_C(1) << 63)

struct lock_hooks {
    void (*before_condition)(pthread_cond_t *condition, pthread_mutex_t *mutex, bool is_timed);
    void (*after_condition)(pthread_cond_t *condition);

    /* Makes the program's syscall(SYS_futex, ...) by `call`. If that is
     * FUTEX_WAIT_BITSET_PRIVATE, its word must be readable. */
    long (*futex)(system_call *call, long a, long b, long c, long d, long e, long f);

    void (*after_fork)(void);

    /* For a runtime's own lock, which is any number with RUNTIME_LOCK. A signal of a condition that
     * the thread waits on meanwhile counts as a release. */
    void (*begin_wait)(uintptr_t lock);
    void (*end_wait)(void);
};

/* Its address is NULL unless that library is loaded. */
extern const struct lock_hooks sampler_lock_hooks __attribute__((weak, visibility("default")));

#endif
