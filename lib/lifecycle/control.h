/* Starts and stops sampling in this process. */
#ifndef LIFECYCLE_CONTROL_H
#define LIFECYCLE_CONTROL_H

#include "signal/state/session.h"

/* As the library is preloaded: joins the run that is under way, or begins one. */
void control_start_preloaded(void);

/* For sampler_start and sampler_stop. These return 0 or an error number. */
int control_start(const char *path);
int control_stop(void);

/* Ends this process's profile with a note, and returns the state for taking that back. */
enum session_state control_detach(void);
void control_reattach(enum session_state state);

/* What fork needs, as for pthread_atfork. Signal-safe. */
void control_before_fork(void);
void control_after_fork_in_parent(void);
void control_after_fork_in_child(void);

#endif
