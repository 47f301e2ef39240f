/* Runs children one after another, and stands in for each. A signal for us alone goes down to the
 * child, and one from the child goes up to our parent. We stop while the child is stopped. */
#ifndef LAUNCH_CHILD_H
#define LAUNCH_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

/* From here on, a signal waits to be passed to a child, and does not end this process. */
void child_hold_signals(void);
void child_release_signals(void);

/* Calls `body` in a child that has the signals as we were given them, and gives its wait status.
 * Once a signal has asked us to end, no child is started and none counts as a success. */
int child_run(int (*body)(const void *context), const void *context);

/* The same in steps, for a parent that has work to do. The first gives -1 after a complaint. */
pid_t child_start(int (*body)(const void *context), const void *context);
int child_wait(pid_t child);

/* Whether a signal has asked us to end. For while there is no child to pass it to. */
bool child_was_asked_to_end(void);

/* Drops the signals that have come so far. */
void child_forget_signals(void);

/* For a call that may be fatal: makes it in a child that leaves no core, and gives the wait status.
 */
int child_try(int (*body)(void));

/* Gives the exit status in a wait status, or dies of the signal in it. */
int child_pass_on(int wait_status);

#endif
