/* Starts and stops sampling in this process. */
#ifndef RUNTIME_CONTROL_H
#define RUNTIME_CONTROL_H

/* As the library is preloaded: joins the run that is under way, or begins one. */
void control_start_preloaded(void);

/* For sampler_start and sampler_stop. These return 0 or an error number. */
int control_start(const char *path);
int control_stop(void);

/* Finishes the profile of a process that is about to exit. Signal-safe. */
void control_announce_exit(int status);

/* What fork needs, as for pthread_atfork. Signal-safe. */
void control_before_fork(void);
void control_after_fork_in_parent(void);
void control_after_fork_in_child(void);

#endif
