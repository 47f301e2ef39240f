/* What a new program must and must not inherit from us. Signal-safe, also in a vfork child, and
 * errno is left alone. */
#ifndef LIFECYCLE_HANDOVER_H
#define LIFECYCLE_HANDOVER_H

#include "signal/record/children.h"

/* What was changed for the new program's sake, to change back if this one goes on. */
struct handover {
    int withheld_descriptor; /* or -1 */
    struct child *noted;     /* or NULL */
    uint64_t ignored;        /* see ignoring.h */
    bool blocked_sigprof;
    bool stopped_clock;
};

/* For a child that will run with these variables. */
struct handover handover_to_child(char *const *variables);

/* The same for a program that replaces this one, whose profile is finished first. `path`
 * may be NULL. */
struct handover handover_to_successor(const char *path, char *const *variables);

void handover_take_back(struct handover handover);

#endif
