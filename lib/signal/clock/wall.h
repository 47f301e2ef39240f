/* The wall clock's account of each thread's time off the processor.
 *
 * Running threads are sampled by their CPU clocks, as ever. A blocked thread gets no signal, which
 * would cut its wait short: the observer thread (lifecycle/wall/observer.h) looks at it from
 * outside and reports here; only a JVM's threads are asked (sample/stack_request.h). Time off
 * the processor that no look sees is given the stack of the next CPU sample, or of the next wait if
 * the thread slept. Signal-safe, with signals blocked. Outside the wall mode these do nothing. */
#ifndef CLOCK_WALL_H
#define CLOCK_WALL_H

#include "signal/clock/clock.h"
#include "signal/clock/switches.h"
#include "signal/state/sample.h"

extern const struct clock wall_clock;

/* Says where this clock's samples go, before it is started. */
void wall_init(void (*queue)(const struct sample *sample));

/* Guarded by the thread's inspection lock, but for the atomics. */
struct watch {
    bool is_on;
    bool is_blocked;          /* and its stack is kept, for the wait's samples */
    bool is_told;             /* that stack came from the thread itself */
    bool has_request;         /* since the last look, so it may have woken only to answer */
    uint64_t fingerprint;     /* of that stack */
    uint64_t seen_at;         /* on CLOCK_MONOTONIC */
    uint64_t cpu_seen;        /* the thread's exact clock at that time */
    uint64_t ran_at;          /* when that clock was last seen to move */
    uint64_t waited_ns;       /* in that stack, and not yet in a sample */
    uint64_t ready_seen;      /* the kernel's count of its time on run queues, as that wait began */
    uint64_t slow_to_wake_ns; /* the part of its waits that was spent there, not yet in a sample */
    _Atomic uint64_t stopped_ns;  /* while it was busy */
    _Atomic int64_t queued_ns;    /* time for which it looked busy, less the CPU time that it had */
    _Atomic uint64_t missed_ns;   /* taken from that, for the next wait that is seen */
    _Atomic uint64_t doubtful_ns; /* likewise, for the next CPU sample */
    atomic_long waits_seen;       /* since its last CPU sample */
    atomic_bool has_woken;        /* it has had a signal since it was last looked at */
    struct switches switches;     /* for the thread itself: at its last CPU sample */
};

/* What the observer saw: the thread's clock, and its stack if it is blocked, or else NULL. */
struct snapshot {
    uint64_t time;
    uint64_t cpu;
    uint64_t ready_ns; /* its time on run queues, if it is or was blocked */
    const struct trace *trace;
    uint8_t flags;        /* enum sample_flag, of that stack */
    uint64_t fingerprint; /* of a stack that only the thread itself can tell in full, or 0 */
};

const struct watch *wall_watch(const struct thread *thread);

/* Queues the time that every thread has waited so far. */
void wall_flush(void);

/* For the observer, which holds the thread's inspection lock. */
void wall_note_unchanged(struct thread *thread, uint64_t now);
void wall_note_change(struct thread *thread, const struct snapshot *snapshot);
bool wall_wants_stack(const struct thread *thread, uint64_t fingerprint);
void wall_note_request(struct thread *thread);

/* For the thread itself, which holds that lock. The stack is that of the present wait, and of those
 * that follow with the same fingerprint. */
void wall_tell_stack(struct thread *thread, uint64_t fingerprint, const struct trace *trace,
                     uint8_t flags);

/* For the observer, without that lock: the process was stopped for that long, until about `now`. */
void wall_note_stop(struct thread *thread, uint64_t ns, uint64_t now);

/* For the thread's own handler. Queues the time that the thread has lately been kept from running,
 * with this sample's stack. */
void wall_queue_delays(struct thread *thread, struct sample *sample);

#endif
