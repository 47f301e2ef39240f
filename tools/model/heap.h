/* The lives of the sampled blocks, and what follows from them: the memory in use at the end or at a
 * time, the peak, and the heap over time. Files come in any order, and a forked child has its
 * parent's blocks too, so blocks become samples only once all is read.
 *
 * Memory follows the blocks in use. Only the peak and KEEP_HEAP need those that were freed. */
#ifndef MODEL_HEAP_H
#define MODEL_HEAP_H

#include "model/profile.h"

/* Begins a stretch of a process's record in which no free is missing, and gives its id. */
uint32_t heap_begin_stretch(struct profile *profile, uint32_t process);

static inline struct heap_stretch *heap_stretch(struct profile *profile, uint32_t id)
{
    return &profile->heap.stretches.items[id - 1];
}

/* For a block that is new, or is stated to be in use. */
void heap_hold(struct profile *profile, struct block block);
void heap_release(struct profile *profile, uint32_t process, uint64_t number, uint64_t time_ns);

/* For profile_finish, once it is known which processes pass the filter. */
void heap_settle(struct profile *profile);

/* After that, fills in the heap's levels from the blocks that pass a test. */
typedef bool block_test(struct profile *profile, const struct sample *sample, const void *context);
void heap_trace(struct profile *profile, block_test *passes, const void *context);

#endif
