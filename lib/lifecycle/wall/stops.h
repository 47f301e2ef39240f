/* Notices that the whole process has been stopped, as by Ctrl-Z or a debugger. The observer stops
 * with it, and so finds out afterwards, from time that it cannot account for. For the observer. */
#ifndef LIFECYCLE_STOPS_H
#define LIFECYCLE_STOPS_H

#include <stdint.h>

/* Starts looking out afresh, before a nap of that length. */
void stops_expect_nap(uint64_t ns);

/* Gives the time on CLOCK_MONOTONIC, having told every thread's watch of any stop up to then. The
 * caller holds no inspection lock. */
uint64_t stops_catch_up(void);

#endif
