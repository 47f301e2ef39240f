/* Looks at another thread without disturbing it, through /proc. For the observer alone. */
#ifndef LIFECYCLE_SNAPSHOT_H
#define LIFECYCLE_SNAPSHOT_H

#include "signal/state/thread.h"

/* Finds what a thread whose clock has moved is doing, and tells signal/clock/wall.h. The caller
 * holds its inspection lock. `memory_file` is /proc/self/mem, or -1. */
void snapshot_take(struct thread *thread, uint64_t now, uint64_t cpu, int memory_file);

/* For a thread that has not run since the last. Names are read ten times a second at most, so it
 * may have renamed itself between that and its wait. */
void snapshot_catch_up_on_name(struct thread *thread, uint64_t now, int memory_file);

/* Whether another would find more, although the thread has not run since the last. */
bool snapshot_is_outdated(const struct thread *thread);

#endif
