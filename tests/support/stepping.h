/* Checks the walk at every instruction of some code, against the calls that really led there. */
#ifndef SUPPORT_STEPPING_H
#define SUPPORT_STEPPING_H

#include "support/shell.h"

#define STACK_SOURCES "$ROOT/tests/programs/stacks"

#ifdef __x86_64__
#define NEEDS_STEPPING() ((void)0)
#else
#define NEEDS_STEPPING() SKIP_UNLESS(false, "a program can step itself only on x86-64")
#endif

/* Builds ./code.so from what follows `gcc`, and steps through its function. Fails the test if any
 * stack is wrong, or more than this share is cut. Returns how many steps had no unwind data. */
double step_through(const char *build, const char *function, double most_cut);

#endif
