/* Records processes from outside, through perf events: nothing is loaded into them. The recorder
 * takes SAMPLER_OUTPUT and SAMPLER_INTERVAL from its caller, and writes the ordinary profile. */
#ifndef OUTSIDE_OUTSIDE_H
#define OUTSIDE_OUTSIDE_H

#include <stdbool.h>

#include "base/memory.h"
#include "outside/refusal.h"

struct outside_request {
    const char *output; /* or NULL */
    uint64_t interval_ns;
    uint64_t duration_ns; /* or 0 */
};

/* Whether perf events are to be had; if not, it fills in why. */
bool outside_is_possible(struct refusal *refusal);

/* Until the duration is over, the process ends, or a signal asks for the end. */
bool outside_record_process(const struct outside_request *request, uint32_t pid);

/* Calls `become_command` in a child, and gives that one's wait status once its profile is written.
 * Processes that it leaves running are recorded on, in the background. */
int outside_record_command(const struct outside_request *request, const text_array *words,
                           int (*become_command)(const void *words));

#endif
