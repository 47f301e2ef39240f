/* Holds samples between the handlers and the drainer, in rings that are mapped as they are needed.
 * Nothing here waits, and all of it is signal-safe. */
#ifndef RECORD_QUEUE_H
#define RECORD_QUEUE_H

#include "signal/state/sample.h"

enum { QUEUE_RINGS = 3, QUEUE_FIRST_BYTES = 64 << 10 };

/* Empties it, though a fork may have left it in the middle of a change. The first ring's memory is
 * the caller's, and is zeroed. */
void queue_reset(void *first_ring);

/* Counts the sample as dropped if there is no room. */
void queue_push(const struct sample *sample);

size_t queue_bytes_used(void);

/* The rest is for the drainer. */

/* How far each ring had been filled at some moment. */
struct queue_mark {
    uint64_t heads[QUEUE_RINGS];
};

struct queue_mark queue_mark_now(void);

/* Stops at the mark, so that busy handlers cannot keep one thread here for ever. Returns false if
 * it stopped sooner, at a push that is under way. */
bool queue_pop_up_to(struct queue_mark mark, void (*take)(const struct sample *sample));

uint64_t queue_take_dropped(void);

#endif
