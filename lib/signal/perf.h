/* The perf clock: a signal to one thread after each period that it spends running, provided that it
 * is in user code just then. A page of memory holds the event, so there is no descriptor for the
 * program to notice, and a forked child does not inherit it. Signal-safe, with signals blocked. */
#ifndef SIGNAL_PERF_H
#define SIGNAL_PERF_H

#include "signal/thread.h"

uint64_t perf_period_ns(void);

/* For the calling thread. If it fails, a note says why and the thread stays on the tick. */
void perf_start(struct thread *thread);

void perf_stop(struct thread *thread);

bool perf_sent(const siginfo_t *info);

#endif
