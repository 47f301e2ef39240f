/* Notices a thread whose work may repeat in step with the scheduler's tick, which would then see
 * the same few points of its cycle for ever. Only a clock can hold a thread in step, so there are
 * two signs: it wakes at a few fixed points between ticks, or it never sleeps and keeps asking
 * for the time.
 * Signal-safe; of the calling thread. */
#ifndef CLOCK_PACING_H
#define CLOCK_PACING_H

#include "signal/base/sys.h"

/* A wait has ended at `now`, on CLOCK_MONOTONIC. */
void pacing_note_wait(uint64_t now);

void pacing_note_sample(const ucontext_t *context);

/* For waits that no wrapper sees: far more ticks have met the thread than its time is worth. */
void pacing_note_surplus(void);

/* By either sign, and by the first. */
bool pacing_is_in_step(void);
bool pacing_wakes_in_step(void);

#endif
