/* The wall clock's own thread, which looks at all the others once an interval; see
 * signal/clock/wall.h. None of this is signal-safe, and outside the wall mode it does nothing. */
#ifndef LIFECYCLE_OBSERVER_H
#define LIFECYCLE_OBSERVER_H

/* Keeps errno. It calls malloc, so in a forked child it must follow every pthread_atfork hook. */
void observer_start(void);

/* When this returns, the kernel no longer counts the thread among the process's. */
void observer_stop(void);

/* Under a tool that cannot fork a process with threads, it stops for good. */
void observer_before_fork(void);

#endif
