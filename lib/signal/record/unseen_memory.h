/* Notices a process whose memory does not come from the allocators that are wrapped. Signal-safe.
 */
#ifndef RECORD_UNSEEN_MEMORY_H
#define RECORD_UNSEEN_MEMORY_H

#include <stdint.h>

/* About how many bytes a sampled allocation stands for. */
void unseen_memory_discount(uint64_t bytes);

/* For the drainer. Raises a note if the process has far more than it was ever seen to allocate. */
void unseen_memory_check(void);

#endif
