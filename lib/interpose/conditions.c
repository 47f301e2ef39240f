/* The waits that no signal cuts short. They are wrapped for what is done around every wait: a
 * thread that waits in no other way may never meet a tick, or may be killed while it is idle. */
#include <pthread.h>
#include <semaphore.h>

#include "lifecycle/linking/next.h"
#include "signal/guard/guard.h"
#include "signal/program/idle.h"
#include "signal/sample/lock_hooks.h"

#define RETURN_AFTER_CONDITION(is_timed, call)                                                     \
    idle_before_wait();                                                                            \
    if (&sampler_lock_hooks)                                                                       \
        sampler_lock_hooks.before_condition(condition, mutex, is_timed);                           \
    const int result = (call);                                                                     \
    if (&sampler_lock_hooks)                                                                       \
        sampler_lock_hooks.after_condition(condition);                                             \
    guard_after_wait();                                                                            \
    return result

/* The versions are hidden, so that a reference with none still gets libc's old conditions, as it
 * does from the calls that are not wrapped. */
WRAPS_VERSION(versioned_cond_wait, pthread_cond_wait, "@", NEW_CONDITIONS);
EXPORTED int versioned_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    RETURN_AFTER_CONDITION(false, NEXT_OF(versioned_cond_wait)(condition, mutex));
}

WRAPS_VERSION(versioned_cond_timedwait, pthread_cond_timedwait, "@", NEW_CONDITIONS);
EXPORTED int versioned_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                      const struct timespec *deadline)
{
    RETURN_AFTER_CONDITION(true, NEXT_OF(versioned_cond_timedwait)(condition, mutex, deadline));
}

WRAPS_LATE(versioned_cond_clockwait, pthread_cond_clockwait, "GLIBC_2.30");
EXPORTED int versioned_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                      clockid_t clock, const struct timespec *deadline)
{
    RETURN_AFTER_CONDITION(true,
                           NEXT_OF(versioned_cond_clockwait)(condition, mutex, clock, deadline));
}

/* The same call, as it was named when it moved into libc. */
WRAPS_LATE(versioned_cond_clockwait_in_libc, pthread_cond_clockwait, "GLIBC_2.34");
EXPORTED int versioned_cond_clockwait_in_libc(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                              clockid_t clock, const struct timespec *deadline)
{
    return versioned_cond_clockwait(condition, mutex, clock, deadline);
}

EXPORTED int sem_wait(sem_t *semaphore)
{
    idle_before_wait();
    const int result = NEXT(sem_wait)(semaphore);
    guard_after_wait();
    return result;
}
