/* What the wrappers of waits share. */
#ifndef INTERPOSE_REPEAT_H
#define INTERPOSE_REPEAT_H

#include "lifecycle/linking/next.h"
#include "signal/program/masked_wait.h"
#include "signal/program/wait.h"

/* A wrapper's whole body. It makes the call, which fails with -1 and may look at `wait`, until no
 * unwanted signal has cut it short. `mask` is the one that it waits under, or NULL. */
#define RETURN_UNDISTURBED(call, is_timed, mask)                                                   \
    for (struct wait wait = wait_begin(is_timed);;) {                                              \
        const struct masked_wait masked = masked_wait_begin(mask);                                 \
        const __typeof__(call) result = (call);                                                    \
        masked_wait_end(masked);                                                                   \
        if (!wait_goes_on(&wait, result))                                                          \
            return result;                                                                         \
    }

/* What a call that _FORTIFY_SOURCE has checked does when the buffer is too small. */
_Noreturn void __chk_fail(void);

#endif
