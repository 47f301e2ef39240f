/* What can be said of a finished profile as a whole, in the words that every view uses. */
#ifndef ANALYSIS_SUMMARY_H
#define ANALYSIS_SUMMARY_H

#include "base/text.h"
#include "model/profile.h"

/* The process that started first, as it was after its last exec. The blank one if there is none. */
const struct process *summary_main_process(const struct profile *profile);

/* That process's title or command, or else the file's name. */
const char *summary_title(const struct profile *profile);

/* CLOCK_UNKNOWN is another profiler's. */
enum clock {
    CLOCK_UNKNOWN,
    CLOCK_PERF,
    CLOCK_HRTIMER,
    CLOCK_TIMER,
    CLOCK_ITIMER,
    CLOCK_WALL,
    CLOCK_PTRACE
};

enum clock summary_clock(const struct profile *profile);
const char *clock_name(enum clock clock);

/* "1.50 MiB of inuse_space" */
struct phrase summary_total(const struct profile *profile);

/* The time that a sample really stands for, on average; 0 if the metric is not of time. */
double summary_achieved_interval_ns(const struct profile *profile);

/* The time that passed in the runs, within the filters and without the gaps between runs. 0 if it
 * is not known. */
double summary_elapsed_ns(const struct profile *profile);

/* "1.20 s elapsed", with "at least" if the record stops before the run did; empty if not known. */
struct phrase summary_elapsed(const struct profile *profile);

/* The elapsed time beyond the CPU time, if the CPU clock saw less than half of the run; else 0. */
double summary_off_cpu_ns(const struct profile *profile);

/* Whether a lower --interval would give more samples. */
bool summary_may_sample_faster(const struct profile *profile);

/* Whether the process belongs in a list of them: it passed the filters, and is the last program
 * that its pid ran. */
bool summary_lists_process(const struct profile *profile, const struct process *process);

/* "exit 0", "signal 2 (SIGINT)", "still running" and so on. */
struct phrase summary_ending(const struct process *process);

/* Adds the warnings and notes that follow from the figures (warnings.c). */
void summary_add_warnings(struct profile *profile);

#endif
