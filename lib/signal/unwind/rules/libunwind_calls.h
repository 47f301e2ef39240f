/* All that our copy of libunwind has in place of libc. It has one caller at a time, with signals
 * blocked, so little is needed. Signal-safe. */
#ifndef UNWIND_LIBUNWIND_CALLS_H
#define UNWIND_LIBUNWIND_CALLS_H

#include <stdbool.h>

/* What libunwind gets for a name that it imports. Never NULL. */
void *libunwind_import(const char *name);

/* Runs a job that calls libunwind. If libunwind calls a function that we do not provide, such as
 * abort, the job ends there and this returns false. */
bool libunwind_run(void (*job)(void *), void *argument);

#endif
