/* Looks at another thread without disturbing it, through /proc. For the observer alone. */
#ifndef RUNTIME_SIGHTING_H
#define RUNTIME_SIGHTING_H

#include "signal/thread.h"

/* Finds what a thread whose clock has moved is doing, and tells signal/waits.h. The caller holds
 * its watch_lock. `memory_file` is /proc/self/mem, or -1. */
void sighting_take(struct thread *thread, uint64_t now, uint64_t cpu, int memory_file);

#endif
