/* What the suites for lock contention share. */
#ifndef SUPPORT_LOCKS_H
#define SUPPORT_LOCKS_H

#include "support/runtimes.h"

/* `truth` is what a program such as workloads/lock_mix.c printed: its waiter, and then its holders.
 * Each must have that much in ./test.prof, within the share `tolerance`. */
void assert_delays_are_true(const char *truth, double tolerance);

#endif
