#include "attach/dump/mutex.h"

#include <linux/futex.h>

#include "attach/stacks/live_memory.h"

/* The start of glibc's pthread_mutex_t, which static initializers have made a part of its ABI. */
struct mutex {
    uint32_t lock, count, owner, users, kind;
};

enum {
    CONTENDED = 2,
    KIND_TYPE = 3,
    TYPE_RECURSIVE = 1,
    KIND_ROBUST = 16,
    KIND_INHERITS = 32,
    KIND_BITS = 0x3f3,
    MOST_TID = 1 << 22,
};

/* Conditions, semaphores and glibc's own locks are futexes too, so every field has to fit. */
static bool is_held_mutex(struct mutex mutex, uint64_t command, uint32_t expected)
{
    if (mutex.kind & ~(uint32_t)KIND_BITS || mutex.users == 0 || mutex.owner == 0 ||
        mutex.owner > MOST_TID || (mutex.count > 1 && (mutex.kind & KIND_TYPE) != TYPE_RECURSIVE))
        return false;
    if (mutex.kind & (KIND_ROBUST | KIND_INHERITS))
        return (mutex.lock & FUTEX_TID_MASK) == mutex.owner;
    return (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && expected == CONTENDED &&
           mutex.lock == CONTENDED;
}

struct mutex_wait mutex_wait_of(const struct activity *activity)
{
    const uint64_t address = activity_futex(activity), *arguments = activity->arguments;
    struct mutex mutex;

    if (!address || !live_memory_read(address, &mutex, sizeof mutex) ||
        !is_held_mutex(mutex, arguments[1] & (uint32_t)FUTEX_CMD_MASK, (uint32_t)arguments[2]))
        return (struct mutex_wait){0};
    return (struct mutex_wait){address, mutex.owner, arguments[3] != 0};
}
