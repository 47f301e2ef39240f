/* Joins the threads of a snapshot to their stacks: those that are alike, and those that wait for
 * each other. */
#ifndef ANALYSIS_THREAD_DUMP_H
#define ANALYSIS_THREAD_DUMP_H

#include "base/thread_status.h"
#include "model/profile.h"

struct dumped_thread {
    struct thread_status status;
    const char *name;
    uint32_t stack;    /* in the profile */
    uint32_t deadlock; /* the number, from 1, of the cycle that it is part of; or 0 */
};

/* Threads with one stack, in one state. */
struct thread_group {
    size_t first, count;
};

struct thread_place {
    uint32_t tid, index;
};

struct thread_dump {
    const struct profile *profile;
    uint32_t pid;
    ARRAY(struct dumped_thread) threads; /* by group */
    ARRAY(struct thread_group) groups;   /* the deadlocked, the running, and then the largest */
    TABLE(struct thread_place) places;
    id_array deadlocks; /* a thread of each */
};

/* The profile was read with KEEP_THREADS, has a sample for each thread, and outlasts the dump. */
struct thread_dump thread_dump_of(const struct profile *profile, uint32_t pid,
                                  const status_array *statuses);

/* NULL if it has no such thread. */
const struct dumped_thread *thread_dump_find(const struct thread_dump *dump, uint32_t tid);

void thread_dump_free(struct thread_dump *dump);

#endif
