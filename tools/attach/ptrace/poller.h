/* Samples a process tree without perf events. At random times it looks at each thread: one that
 * runs is paused for its stack, and on the wall clock one that is blocked is read where it lies. */
#ifndef ATTACH_POLLER_H
#define ATTACH_POLLER_H

#include "attach/ptrace/inspect.h"

/* All zeros is one that is yet to begin. */
struct poller {
    ARRAY(struct polled_thread) threads; /* in the order of their tids */
    TABLE(struct polled_process) processes;
    id_array known_pids; /* all that /proc had at the last listing */
    uint32_t last_pid;   /* that the kernel had given out by then */
    uint64_t next_ns;    /* of the next look */
    unsigned short random[3];
    struct {
        uint32_t pid, parent_pid;
        uint64_t until_ns;
    } rival;    /* a new child that may be about to trace its parent */
    int denial; /* why a thread could not be paused, or 0 */
};

/* The tree has its first processes by now. What they have run so far is left out. */
void poller_begin(struct poller *poller, struct process_tree *tree);

/* Samples for about this long. */
void poller_run(struct poller *poller, struct process_tree *tree, uint64_t for_ns);

/* Adds the waits so far to the images, and looks for processes that have come and gone. */
void poller_settle(struct poller *poller, struct process_tree *tree);

/* Leaves no thread traced, until the next run. */
void poller_rest(struct poller *poller);

void poller_free(struct poller *poller);

#endif
