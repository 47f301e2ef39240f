/* Writes allocations and waits for locks into a synthetic profile. Each takes a millisecond, and
 * is picked with certainty, so that every figure is exact. */
#ifndef SUPPORT_EVENTS_H
#define SUPPORT_EVENTS_H

#include "support/synthetic.h"

/* An image that records the heap and locks, from `start_ms` after SYNTHETIC_START_NS. */
struct synthetic *events_open(const char *path, uint32_t pid, uint64_t start_ms);

void events_wait_until(struct synthetic *image, uint64_t ms);

/* Gives what would state the block as held. */
struct event_record events_allocate(struct synthetic *image, const char *names, uint64_t block,
                                    uint64_t bytes);
void events_free(struct synthetic *image, uint64_t block);
void events_contend(struct synthetic *image, const char *waiter, const char *holder, uint64_t ms);

/* Something of each value. In units of `scale` MiB, it allocates 8 in churn, 3 in spike and 1 in
 * leak, which alone stays. `reader` waits twice for `writer`, for `scale` × 50 ms in all. */
void events_write_mix(const char *path, uint64_t scale);

#endif
