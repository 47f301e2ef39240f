/* Bounds what sampling costs a thread. When samples take more than a third of its time, they are
 * spaced out until they take about an eighth. Signal-safe; for the thread's own handler.
 *
 * The spacing follows the cost of many samples, and is fixed before the next one lands. A rest
 * after each costly sample would hand its time to whatever ran next. */
#ifndef CLOCK_GOVERNOR_H
#define CLOCK_GOVERNOR_H

#include "signal/state/thread.h"

/* The least that a sample must stand for, or 0 while the thread is sampled as asked. */
uint64_t governor_spacing_ns(const struct thread *thread);

/* Around the taking of a sample. The handler began at `began`, on CLOCK_MONOTONIC. */
void governor_begin_sample(struct thread *thread);
void governor_end_sample(struct thread *thread, uint64_t began);

#endif
