/* Takes the stack of a thread that stands still, because it is blocked or paused. With no perf
 * events to bring news of execs and mappings, it also notices when those are out of date. */
#ifndef ATTACH_INSPECT_H
#define ATTACH_INSPECT_H

#include "attach/process_tree.h"
#include "attach/ptrace/activity.h"
#include "attach/ptrace/pause.h"

struct inspection {
    struct walked_stack stack;
    char name[THREAD_NAME_BYTES];
};

/* These give false if the stack is not to be trusted, and another look may do better. They may
 * replace the process's image. */

/* The thread is not disturbed. `before` was read from `schedule_file` before the activity was. */
bool inspect_blocked(struct process_tree *tree, uint32_t pid, uint32_t tid,
                     const struct activity *activity, int schedule_file, struct schedule before,
                     struct inspection *inspection);

/* Releases the thread as soon as it can. `name` is the kernel's. */
bool inspect_paused(struct process_tree *tree, uint32_t pid, const struct pause *pause,
                    const char *name, struct inspection *inspection);

#endif
