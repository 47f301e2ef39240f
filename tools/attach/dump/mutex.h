/* Finds out who holds the pthread mutex that a blocked thread waits for. glibc keeps the owner's id
 * in every kind of mutex. */
#ifndef ATTACH_MUTEX_H
#define ATTACH_MUTEX_H

#include "attach/ptrace/activity.h"

struct mutex_wait {
    uint64_t address; /* 0 if it waits for none */
    uint32_t owner;   /* as the process's own pid namespace has it */
    bool has_time_limit;
};

/* live_memory.h's file must be open. */
struct mutex_wait mutex_wait_of(const struct activity *activity);

#endif
