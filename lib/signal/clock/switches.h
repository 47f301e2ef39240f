/* The calling thread's context switches. Signal-safe. */
#ifndef CLOCK_SWITCHES_H
#define CLOCK_SWITCHES_H

#include <sys/resource.h>

#include "signal/base/sys.h"

struct switches {
    long sleeps, preemptions;
};

/* Brings `seen` up to date. If the kernel will not say, the thread may have been preempted. */
static inline struct switches switches_since(struct switches *seen)
{
    const struct switches before = *seen;
    struct rusage usage = {0};

    if (sys(getrusage, RUSAGE_THREAD, &usage) != 0)
        return (struct switches){.preemptions = 1};
    *seen = (struct switches){usage.ru_nvcsw, usage.ru_nivcsw};
    return (struct switches){seen->sleeps - before.sleeps, seen->preemptions - before.preemptions};
}

#endif
