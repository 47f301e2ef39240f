/* Pauses a running thread of another process, with ptrace. The thread is traced only from the
 * request to the release, so its signals, stops and children are otherwise none of our business.
 * The caller blocks SIGCHLD, and has no child whose status it needs. */
#ifndef ATTACH_PAUSE_H
#define ATTACH_PAUSE_H

#include "arch/arch.h"

struct pause {
    uint32_t tid;
    bool has_ended; /* instead of pausing; there is nothing to release */
    int signal;     /* that it was about to take, or 0 */
    long call;      /* the system call that it is leaving, or -1 */
    struct registers registers;
};

/* Gives 0 or an error number. The thread pauses once it has a processor, and is out of any call
 * that cannot be interrupted. */
int pause_request(uint32_t tid);

/* Gives the next thread that has paused, or false if none does within that time. */
bool pause_next(struct pause *pause, uint64_t most_ns);

/* Lets it go on, as if nothing had happened. */
void pause_release(const struct pause *pause);

/* Releases those that have yet to pause, if they do so soon. Our exit releases any other. */
void pause_finish(void);

/* Whether this processor and our seccomp filters allow it. Gives 0 or an error number. */
int pause_try(void);

/* Calls `body` in a child outside our process group, and gives its exit status. If we are killed,
 * the child is only asked to end (child_was_asked_to_end), and so never abandons a paused thread.
 */
int pause_run_sheltered(int (*body)(const void *context), const void *context);

#endif
