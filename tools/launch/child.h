/* Runs children one after another, and passes signals down to them and their endings up. */
#ifndef LAUNCH_CHILD_H
#define LAUNCH_CHILD_H

/* From here on, a signal waits to be passed to a child, and does not end this process. */
void child_hold_signals(void);

/* Calls `body` in a child that has the signals as we were given them, and gives its wait status.
 * Once a signal has asked us to end, no child is started and none counts as a success. */
int child_run(int (*body)(const void *context), const void *context);

/* Gives the exit status in a wait status, or dies of the signal in it. */
int child_pass_on(int wait_status);

#endif
