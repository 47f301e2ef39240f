/* The steps of an out-of-process recording. */
#ifndef ATTACH_RECORDER_H
#define ATTACH_RECORDER_H

#include "attach/attach.h"
#include "attach/ptrace/poller.h"

/* All zeros, with `request` and the tree's first pid, is one that is yet to begin. */
struct recorder {
    const struct attach_request *request;
    struct process_tree tree;
    struct poller poller;
    uint64_t start_ns;
    uint64_t end_ns;                              /* since the epoch; 0 until it has stopped */
    uint64_t elapsed_ns, flushed_ns, released_ns; /* since the start */
};

/* These two complain if they fail. */
bool recorder_begin(struct recorder *recorder);
bool recorder_open_file(struct recorder *recorder, const char *program);

/* Takes the events of the next few milliseconds, perhaps fewer if `wakener` can be read, which may
 * be -1. Gives false once the duration is over. */
bool recorder_pass(struct recorder *recorder, int wakener);

bool recorder_was_asked_to_end(struct recorder *recorder);
bool recorder_has_processes(struct recorder *recorder);

/* Writes how the first process ended, and all that is known by now. */
void recorder_end_first(struct recorder *recorder, int wait_status);

/* Takes no more samples, and leaves no thread traced. The next does that too. */
void recorder_stop(struct recorder *recorder);
void recorder_finish(struct recorder *recorder);
void recorder_free(struct recorder *recorder);

#endif
