/* What a new program must and must not inherit from us. Signal-safe, also in a vfork child, and
 * errno is left alone. */
#ifndef LIFECYCLE_EXEC_STATE_H
#define LIFECYCLE_EXEC_STATE_H

#include <alloca.h>

#include "lifecycle/environment.h"
#include "lifecycle/musl.h"
#include "signal/base/sandbox.h"
#include "signal/record/children.h"

/* What was changed for the new program's sake, to change back if this one goes on. */
struct exec_state {
    int withheld_descriptor; /* or -1 */
    struct child *noted;     /* or NULL */
    uint64_t ignored;        /* see ignoring.h */
    bool blocked_sigprof;
    bool stopped_clock;
};

/* For a child that will run with these variables. */
struct exec_state exec_state_for_child(char *const *variables);

/* The same for a program that replaces this one, whose profile is finished first. `path`
 * may be NULL. */
struct exec_state exec_state_for_successor(const char *path, char *const *variables);

void exec_state_take_back(struct exec_state state);

/* The variables to start an executable with, which the rest of the arguments name: without this
 * library if it cannot load it, and otherwise with the seccomp filters that it must obey. They last
 * until the caller returns. */
#define VARIABLES_FOR(variables, ...)                                                              \
    (!environment_preloads_us(variables) ? (variables)                                             \
     : musl_would_run((struct executable){__VA_ARGS__})                                            \
         ? environment_without_us(variables, alloca(environment_copy_size(variables)))             \
     : sandbox_assignment() ? environment_with(variables, sandbox_assignment(),                    \
                                               alloca(environment_copy_size(variables)))           \
                            : (variables))

#endif
