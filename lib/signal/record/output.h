/* The profile's file, or with rotation its row of files, and the one descriptor that holds it.
 * Signal-safe, with signals blocked. Apart from setting up, only the drainer opens or appends. */
#ifndef RECORD_OUTPUT_H
#define RECORD_OUTPUT_H

#include <signal.h>

#include "signal/record/rotation.h"

/* Closes any earlier file. `inherited` is a descriptor that a parent left for this plan, or -1. */
void output_set_plan(const struct output_plan *plan, int inherited);

/* Takes over the first file as claim_open gave it. These return 0 or an error number. */
int output_adopt(long opened);

/* Makes sure that the period's file is open. */
int output_open(uint64_t period);
int output_append(uint64_t period, struct bytes chunk);

/* Returns whether it was open. The next append opens it again. */
bool output_close(void);

/* Closes it if it takes one of the few numbers that the program has, and can be had again. Each
 * append then opens the file for itself. */
void output_give_back_scarce_number(void);

/* Makes the program's dup2 or dup3 onto our number, at a time when no write is under way. */
int output_let_replace(int (*replace)(int, int, int), int from, int to, int flags);

/* Call while the next file of a rotation can still be opened: see keeper.h. */
void output_leave_to_keeper(void);
bool output_is_with_keeper(void);

/* Gives the calling thread a descriptor table of its own, with only our file in it. */
void output_unshare_table(void);

/* Whether that thread has no way to the file, although the program's threads may still hold it. */
bool output_is_out_of_reach(uint64_t period);

uint32_t output_run(void);
uint64_t output_period_at(uint64_t time_ns);
uint64_t output_period_start(uint64_t period);

/* The file in use, or the one that could not be opened. */
const char *output_path(void);

/* The number of our descriptor, if it is intact, or -1. */
int output_descriptor(void);

/* Without a system call: whether our descriptor might be among these. */
bool output_may_be_among(unsigned first, unsigned last);

/* A descriptor's signal for asynchronous I/O is never used on a file, and travels with it across
 * exec. It shows that the descriptor is this library's, and tells a new program the last toggle. */
enum output_mark {
    MARK_NONE,
    MARK_PLAIN = SIGPROF,
    MARK_TOGGLED_ON = SIGUSR1,
    MARK_TOGGLED_OFF = SIGUSR2
};

enum output_mark output_mark_of(int number);
void output_set_mark(enum output_mark mark);

/* From every process, in the file in use; or OUTPUT_UNCOUNTED if it cannot be read back. */
uint64_t output_count_samples(void);

#endif
