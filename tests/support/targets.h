/* Runs a program of tests/programs/targets under the library. */
#ifndef SUPPORT_TARGETS_H
#define SUPPORT_TARGETS_H

#include "support/profiled.h"

/* Of 0.3 s or more. SIGKILL takes some, and 12 ticks where 75 are due is beyond chance. */
#define LEAST_SECONDS 0.05

/* It must be unharmed, and its burn_* functions must be in the report, which is returned. */
json_t *check_target(const char *source, int conditions, const char *variables);

#endif
