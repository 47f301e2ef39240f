/* Gets the library ready for the program to give up something. If that leaves what sampling needs,
 * it goes on, and avoids the rest. If not, the library finishes the profile and detaches: it stops
 * its clocks, gives the program its signals back, and from then on only passes calls on. */
#ifndef LIFECYCLE_CONFINEMENT_H
#define LIFECYCLE_CONFINEMENT_H

#include "signal/base/sandbox.h"
#include "signal/state/session.h"

struct confinement {
    struct filter *filter;
    bool has_detached;
    bool had_handlers;
    enum session_state state; /* as it was */
};

/* For a seccomp filter. `program` is as the kernel will be given it, and may be anything. */
struct confinement confinement_by_filter(const struct sock_fprog *program, bool binds_all_threads);

/* For seccomp's strict mode and Syscall User Dispatch, which leave the calling thread no call. */
struct confinement confinement_of_all_calls(void);

/* The kernel has refused, so all goes on as before. Leaves errno alone. */
void confinement_cancel(struct confinement confinement);

/* As the library loads: takes on the filters of the program that started this one, and returns
 * whether they leave what sampling needs. */
bool confinement_inherit(void);

#endif
