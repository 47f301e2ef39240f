/* Keeps down the cost of a program that allocates gigabytes a second, as one does that takes a
 * large buffer for each small job. Each power of two of sizes has an allowance of sampled
 * allocations, and beyond it only some are recorded. How many follows from the past alone, so
 * weighing each by its chance leaves no bias. Signal-safe. */
#ifndef SAMPLE_THINNING_H
#define SAMPLE_THINNING_H

#include <stdint.h>

/* Returns 0 if the allocation is to be left out, or else how many like it it stands for. */
uint64_t thinning_pick(uint64_t size);

#endif
