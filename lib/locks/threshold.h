/* Samples delays, so that a process records a bounded number of them a second. One that is longer
 * than a threshold is always picked, and a shorter one in proportion to its length. The threshold
 * follows the recent past only, so weighing each by its chance leaves no bias. Signal-safe. */
#ifndef LOCKS_THRESHOLD_H
#define LOCKS_THRESHOLD_H

#include <stdint.h>

/* Returns 0 if the delay is not picked, or else how many like it it stands for. */
uint32_t threshold_pick(uint64_t ns, uint64_t now);

#endif
