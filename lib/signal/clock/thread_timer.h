/* A POSIX timer that sends SIGPROF to one thread. `mark` is any address that tells one kind of
 * timer from another. Signal-safe. */
#ifndef CLOCK_THREAD_TIMER_H
#define CLOCK_THREAD_TIMER_H

#include <stdatomic.h>

#include "signal/base/sys.h"

struct thread_timer {
    atomic_bool exists;
    int id;
};

/* Fails once ours have half of RLIMIT_SIGPENDING, in which each takes a place. */
bool thread_timer_create(struct thread_timer *timer, clockid_t clock, pid_t tid, void *mark);

/* May be repeated. */
void thread_timer_delete(struct thread_timer *timer);

/* As timer_settime: a `first_ns` of 0 disarms it. */
bool thread_timer_set(const struct thread_timer *timer, int flags, uint64_t first_ns,
                      uint64_t period_ns);

/* The second sends the calling thread a signal that the first takes for such a timer's. */
bool thread_timer_sent(const siginfo_t *info, const void *mark);
void thread_timer_signal_self(const void *mark);

#endif
