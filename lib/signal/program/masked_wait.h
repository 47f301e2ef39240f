/* A wait that has a signal mask of its own, or waits for SIGPROF, must find a SIGPROF that is held
 * for the program. Signal-safe; for the thread itself. */
#ifndef PROGRAM_MASKED_WAIT_H
#define PROGRAM_MASKED_WAIT_H

#include "signal/base/sys.h"

struct masked_wait {
    bool concerns_us;
    bool was_blocked;
    uint64_t mask_before;
};

/* `mask` is the one to wait under, or NULL. */
struct masked_wait masked_wait_begin(const sigset_t *mask);

/* For sigwait and its like, whose caller then looks with program_sigprof_take. */
struct masked_wait masked_wait_begin_taking(void);

void masked_wait_end(struct masked_wait wait);

#endif
