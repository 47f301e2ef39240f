/* Records other processes, through perf events: nothing is loaded into them. The recorder
 * takes SAMPLER_OUTPUT and SAMPLER_INTERVAL from its caller, and writes the ordinary profile. */
#ifndef ATTACH_ATTACH_H
#define ATTACH_ATTACH_H

#include <stdbool.h>

#include "attach/refusal.h"
#include "base/memory.h"

struct attach_request {
    const char *output; /* or NULL */
    uint64_t interval_ns;
    uint64_t duration_ns; /* or 0 */
};

/* Whether perf events are to be had; if not, it fills in why. */
bool attach_is_possible(struct refusal *refusal);

/* Until the duration is over, the process ends, or a signal asks for the end. */
bool attach_record_process(const struct attach_request *request, uint32_t pid);

/* Calls `become_command` in a child, and gives that one's wait status once its profile is written.
 * Processes that it leaves running are recorded on, in the background. */
int attach_record_command(const struct attach_request *request, const text_array *words,
                          int (*become_command)(const void *words));

#endif
