/* Looks at another thread without disturbing it, through /proc. For the observer alone. */
#ifndef LIFECYCLE_SNAPSHOT_H
#define LIFECYCLE_SNAPSHOT_H

#include "signal/state/thread.h"

/* Finds what a thread whose clock has moved is doing, and tells signal/clock/wall.h. The caller
 * holds its inspection lock. `memory_file` is /proc/self/mem, or -1. */
void snapshot_take(struct thread *thread, uint64_t now, uint64_t cpu, int memory_file);

/* Whether another would find more, although the thread has not run since the last. */
bool snapshot_is_outdated(const struct thread *thread);

#endif
