/* Every thread of a running process, once. */
#ifndef ATTACH_SNAPSHOT_H
#define ATTACH_SNAPSHOT_H

#include <stdio.h>

#include "base/thread_status.h"

struct snapshot {
    uint32_t pid;
    FILE *profile; /* with a sample for each thread; at its start */
    uint64_t profile_size;
    status_array threads;
    int pause_error; /* why a running thread has no stack, or 0 */
};

/* Without `may_pause`, a running thread has no stack and a JVM is not asked for its frames. Gives
 * 0 or an error number. */
int snapshot_take(struct snapshot *snapshot, uint32_t pid, bool may_pause);
void snapshot_free(struct snapshot *snapshot);

/* Whether the process, or a descendant, has a JVM, or a CPython whose frames we can read. */
bool snapshot_finds_runtime(uint32_t pid);

#endif
