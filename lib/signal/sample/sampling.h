/* Turns sampling on and off, for all threads at once. Signal-safe. */
#ifndef SAMPLE_SAMPLING_H
#define SAMPLE_SAMPLING_H

#include "signal/state/session.h"
#include "signal/state/thread.h"

/* For a session that is off, and for one that is not. Stopping leaves what is queued to the caller.
 * Signals must be blocked. */
void sampling_start(enum session_state state);
void sampling_stop(void);

/* Starts a thread's clocks again. The caller holds the threads' lock. */
void sampling_restart(struct thread *thread);

/* Either may be repeated, and either ends SAMPLER_START's delay. */
void sampling_pause(void);
void sampling_resume(void);
void sampling_toggle(void);

/* Pauses, the first time that it is called for SAMPLER_DURATION. */
void sampling_end_duration(void);

/* Writes out every sample taken so far. Returns 0 or an error number. */
int sampling_flush(void);

#endif
