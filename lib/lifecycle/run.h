/* A run is a first process and its descendants, which write one file. The first tells the others
 * through SAMPLER_RUN. The functions that return int give 0 or an error number, and output_path()
 * then names the file. Signals must be blocked. */
#ifndef LIFECYCLE_RUN_H
#define LIFECYCLE_RUN_H

#include <sys/types.h>

#include "settings/settings.h"

/* `sampler record` leaves "PID:NS" in SAMPLER_RUN: the CPU time that it used itself, before it
 * became this process. Gives 0 for any other. Ask before the run begins. */
uint64_t run_launcher_cpu_ns(void);

/* Whether SAMPLER_RUN names a run for this process. Another SAMPLER_OUTPUT means a new one. */
bool run_is_inherited(void);

/* Gives ECANCELED if the first process could not open the file, and has said so. */
int run_join(const struct settings *settings);

/* With `announce`, programs that this one starts will join. */
int run_begin(const struct settings *settings, bool announce);

/* Signal-safe. */
int run_after_fork(void);

pid_t run_leader(void);
uint64_t run_start_ns(void);

#endif
