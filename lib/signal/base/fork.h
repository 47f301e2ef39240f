/* Lets each module reset its own state in a forked child, where the other threads are gone and may
 * have been in the middle of anything. */
#ifndef BASE_FORK_H
#define BASE_FORK_H

#include "signal/base/sys.h"

typedef void fork_reset(void);

/* At file scope: names a signal-safe function to run then, with signals blocked. The linker gathers
 * them in no promised order, so one must not rely on another. */
#define AFTER_FORK(reset) static fork_reset *const reset##_after_fork IN_TABLE("after_fork") = reset

extern NOT_EXPORTED fork_reset *const __start_after_fork[], *const __stop_after_fork[];

static inline void fork_reset_all(void)
{
    for (fork_reset *const *reset = __start_after_fork; reset < __stop_after_fork; reset++)
        (*reset)();
}

#endif
