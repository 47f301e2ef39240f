/* The wall clock's account of each thread's time off the processor.
 *
 * Running threads are sampled by their CPU clocks, as ever. A blocked thread gets no signal, which
 * would cut its wait short: the observer thread (runtime/observer.h) looks at it from outside and
 * reports here. Time spent ready to run, but preempted, is added to the thread's next CPU sample.
 * Signal-safe, with signals blocked. Outside the wall mode these do nothing. */
#ifndef SIGNAL_WAITS_H
#define SIGNAL_WAITS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct thread;
struct trace;

/* Guarded by the thread's watch_lock, but for the atomics. */
struct watch {
    bool is_on;
    bool is_blocked;           /* and the thread's `wait` sample holds its stack */
    uint64_t seen_at;          /* on CLOCK_MONOTONIC */
    uint64_t cpu_seen;         /* the thread's exact clock at that time */
    uint64_t ran_at;           /* when that clock was last seen to move */
    uint64_t waited_ns;        /* in that stack, and not yet in a sample */
    _Atomic int64_t queued_ns; /* time for which it looked busy, less the CPU time that it had */
    atomic_bool has_woken;     /* it has had a signal since it was last looked at */
};

/* What the observer saw: the thread's clock, and its stack if it is blocked, or else NULL. */
struct sighting {
    uint64_t time;
    uint64_t cpu;
    const struct trace *trace;
    bool is_whole;
};

void waits_begin(struct thread *thread);

/* Queues the time that the thread has waited so far. With `last`, the watch ends. */
void waits_settle(struct thread *thread, bool last);

/* For the observer, which holds the thread's watch_lock. */
void waits_note_unchanged(struct thread *thread, uint64_t now);
void waits_note_change(struct thread *thread, const struct sighting *sighting);

/* For the thread's own handler: the time to add to its sample. */
uint64_t waits_take_preempted(struct thread *thread);

#endif
