/* The wall clock's account of each thread's time off the processor.
 *
 * Running threads are sampled by their CPU clocks, as ever. A blocked thread gets no signal, which
 * would cut its wait short: the observer thread (runtime/observer.h) looks at it from outside and
 * reports here. A busy thread's time off the processor is given the stack of its next CPU sample.
 * Signal-safe, with signals blocked. Outside the wall mode these do nothing. */
#ifndef SIGNAL_WAITS_H
#define SIGNAL_WAITS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct thread;
struct trace;
struct queued_sample;

/* Guarded by the thread's watch_lock, but for the atomics. */
struct watch {
    bool is_on;
    bool is_blocked;          /* and the thread's `wait` sample holds its stack */
    uint64_t seen_at;         /* on CLOCK_MONOTONIC */
    uint64_t cpu_seen;        /* the thread's exact clock at that time */
    uint64_t ran_at;          /* when that clock was last seen to move */
    uint64_t waited_ns;       /* in that stack, and not yet in a sample */
    uint64_t ready_seen;      /* the kernel's count of its time on run queues, as that wait began */
    uint64_t slow_to_wake_ns; /* the part of its waits that was spent there, not yet in a sample */
    _Atomic uint64_t stopped_ns; /* while it was busy */
    _Atomic int64_t queued_ns;   /* time for which it looked busy, less the CPU time that it had */
    atomic_bool has_woken;       /* it has had a signal since it was last looked at */
};

/* What the observer saw: the thread's clock, and its stack if it is blocked, or else NULL. */
struct sighting {
    uint64_t time;
    uint64_t cpu;
    uint64_t ready_ns; /* its time on run queues, if it is or was blocked */
    const struct trace *trace;
    bool is_whole;
};

void waits_begin(struct thread *thread);

/* Queues the time that the thread has waited so far. With `last`, the watch ends. */
void waits_settle(struct thread *thread, bool last);

/* For the observer, which holds the thread's watch_lock. */
void waits_note_unchanged(struct thread *thread, uint64_t now);
void waits_note_change(struct thread *thread, const struct sighting *sighting);

/* For the observer, which does not: the process was stopped for that long, until about `now`. */
void waits_note_stop(struct thread *thread, uint64_t ns, uint64_t now);

/* For the thread's own handler. Queues the time that the thread has lately been kept from running,
 * with this sample's stack. */
void waits_queue_delays(struct thread *thread, struct queued_sample *sample);

#endif
