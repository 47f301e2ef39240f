/* What the program has forbidden itself, and so us. The library keeps a copy of each seccomp filter
 * that it sees added, and sys() makes no call that one of them would punish: it gives -EPERM.
 * Signal-safe. */
#ifndef BASE_SANDBOX_H
#define BASE_SANDBOX_H

#include <linux/filter.h>

#include "signal/base/sys.h"

#define SANDBOX_VARIABLE "SAMPLER_SECCOMP"

enum sandbox_verdict { CALL_ALLOWED, CALL_FAILS, CALL_HARMS };

/* Of the filters that bind the calling thread. Ask before libc makes a call on our behalf. */
enum sandbox_verdict sandbox_verdict(const struct system_call *call);

/* Whether libc may be asked to resolve a path. */
bool sandbox_allows_reading_links(void);

/* Of one that is yet to be added. */
enum sandbox_verdict sandbox_verdict_of(struct sock_fprog program, const struct system_call *call);

/* A filter binds the thread that adds it, and is taken to bind all that start later. */
struct sandbox_scope {
    bool binds_all_threads;
    bool ends_at_exec;
    pid_t spared; /* a process that may share our memory, as the parent of a vfork does; or 0 */
};

struct filter;

/* Before the kernel is given it. Returns NULL if there is no memory. */
struct filter *sandbox_add(struct sock_fprog program, struct sandbox_scope scope);

/* The kernel has refused it. */
void sandbox_retract(struct filter *filter);

/* For a thread as it starts. One that never says so is bound by every filter. */
void sandbox_enter_thread(void);

/* A filter outlasts an exec, and a process cannot read its own. This assignment to SANDBOX_VARIABLE
 * tells the next program of those that can harm, and is NULL if none can. */
const char *sandbox_assignment(void);

/* Adds the filters in that variable's value, which may be NULL. Returns false if it could not. */
bool sandbox_inherit(const char *value);

#endif
