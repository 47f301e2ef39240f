/* Records other processes, through perf events or by pausing their threads: nothing is loaded into
 * them. The recorder takes its settings from its caller, and writes the ordinary profile. */
#ifndef ATTACH_ATTACH_H
#define ATTACH_ATTACH_H

#include <stdbool.h>

#include "attach/refusal.h"
#include "base/memory.h"
#include "base/text.h"

struct attach_request {
    const char *output; /* or NULL */
    uint64_t interval_ns;
    uint64_t duration_ns; /* or 0 */
    bool is_polled;       /* by poller.h, in place of perf events */
    bool is_wall;         /* which takes that */
    /* Or NULL. Says in a few words where the threads of a process wait. */
    struct phrase (*describe_waits)(uint32_t pid);
};

/* Whether perf events are to be had; if not, it fills in why. */
bool attach_is_possible(struct refusal *refusal);

/* The same for pausing threads. */
bool attach_can_poll(struct refusal *refusal);

/* Until the duration is over, the processes end, or a signal asks for the end. `timer` is NULL, or
 * a command whose end is the recording's too. Gives the exit status. */
int attach_record_processes(const struct attach_request *request, const id_array *pids,
                            const text_array *timer);

/* Calls `become_command` in a child, and gives that one's wait status once its profile is written.
 * Processes that it leaves running are recorded on, in the background. */
int attach_record_command(const struct attach_request *request, const text_array *words,
                          int (*become_command)(const void *words));

#endif
