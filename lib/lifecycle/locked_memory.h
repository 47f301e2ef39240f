/* Keeps the library's memory out of the program's mlockall, and so out of its RLIMIT_MEMLOCK. */
#ifndef LIFECYCLE_LOCKED_MEMORY_H
#define LIFECYCLE_LOCKED_MEMORY_H

#include <stdbool.h>

/* As the library loads. */
void locked_memory_init(void);

/* For an mlockall that found the process too large: locks the program's mappings one by one, if
 * they would have fitted on their own. Returns whether it did. */
bool locked_memory_lock_programs(int flags);

/* After an mlockall that worked. */
void locked_memory_release_ours(void);

#endif
