/* Decides how a trapped system call is made. Signal-safe, with signals blocked. */
#ifndef GUARD_CALLS_H
#define GUARD_CALLS_H

#include "signal/state/thread.h"

enum call_route {
    CALL_IN_HANDLER, /* no signal can end it, so it costs nothing to make with all of them blocked
                      */
    CALL_CARRIED,    /* see arch_carry_call */
    CALL_ALREADY_CARRIED,
    CALL_RETURNS_FROM_SIGNAL,
    CALL_IN_PLACE, /* and the guard does not come back */
    CALL_IS_HAZARD,
};

enum call_route call_route(const struct thread *thread, const siginfo_t *info,
                           const ucontext_t *context);

/* The same for one that could not be made in the handler after all. */
enum call_route call_route_outside_handler(const struct thread *thread, const ucontext_t *context);

/* Returns false, having done nothing, if the handler lacks a protection key that the call needs. */
bool call_make_in_handler(long number, ucontext_t *context);

#endif
