/* What every clock offers. Signal-safe, with signals blocked. */
#ifndef CLOCK_CLOCK_H
#define CLOCK_CLOCK_H

#include "format/records.h"
#include "signal/clock/weights.h"

struct clock {
    enum sample_clock kind;

    /* Returns whether the clock now runs for the thread. Stopping may be repeated. */
    bool (*start)(struct thread *thread);
    void (*stop)(struct thread *thread);

    /* For a clock that sends SIGPROF: whether this one is its own, and the time that it stands for.
     */
    bool (*sent)(const siginfo_t *info);
    struct weight (*weigh)(struct thread *thread, const ucontext_t *context);
};

#endif
