/* What a thread of another process is doing, as /proc tells it without disturbing the thread. */
#ifndef ATTACH_ACTIVITY_H
#define ATTACH_ACTIVITY_H

#include "arch/arch.h"

struct schedule {
    uint64_t cpu_ns, ready_ns; /* on a processor, as of the last tick; and waiting for one */
    uint64_t turns;            /* on a processor */
};

/* For the next function. Gives -1 if the thread is gone. */
int schedule_open(uint32_t pid, uint32_t tid);
bool schedule_read(int file, struct schedule *schedule);

/* Zeros if the thread is gone. */
struct schedule schedule_of(uint32_t pid, uint32_t tid);

/* How long the threads that it has now have waited for a processor, in all. */
uint64_t schedule_ready_ns(uint32_t pid);

static inline bool schedule_has_moved(struct schedule before, struct schedule after)
{
    return before.turns != after.turns || before.cpu_ns != after.cpu_ns;
}

struct activity {
    char state;    /* as ps has it; 0 if the thread has ended */
    char name[16]; /* the kernel's */
    int error;     /* why the rest is hidden, or 0 */
    long call;     /* the system call that it is blocked in, or -1 */
    uint64_t arguments[6];
    struct registers registers; /* SP and PC, unless it runs */
};

struct activity activity_of(uint32_t pid, uint32_t tid);

static inline bool activity_is_stopped(const struct activity *activity)
{
    return activity->state == 'T' || activity->state == 't';
}

/* The address that it waits for, or 0. */
static inline uint64_t activity_futex(const struct activity *activity)
{
    return activity->call == SYS_futex ? activity->arguments[0] : 0;
}

/* NULL unless it is a call that threads often wait in. */
const char *activity_call_name(long call);

#endif
