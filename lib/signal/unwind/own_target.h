/* A thread of this process, as the walker's target. Signal-safe. The modules and the part of the
 * stack that is in use are taken to be readable, so a live program is walked under fault_guard. */
#ifndef UNWIND_OWN_TARGET_H
#define UNWIND_OWN_TARGET_H

#include "signal/state/thread.h"
#include "signal/unwind/target.h"

struct own_target {
    struct target target;
    struct memory memory;
};

/* The calling thread, for one walk. `stack` is empty if unknown. */
struct target *own_target(struct own_target *room, struct address_range stack);

/* Any thread. Another one may wake meanwhile, and the caller must then throw the trace away; for
 * such a one it has pinned the modules, and `memory_file` is /proc/self/mem, or -1. */
struct target *own_target_of(struct own_target *room, const struct thread *thread, int memory_file);

#endif
