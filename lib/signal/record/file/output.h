/* The profile's file, or with rotation its row of files: opening them, and appending.
 * Signal-safe, with signals blocked. Apart from setting up, only the drainer opens or appends. */
#ifndef RECORD_OUTPUT_H
#define RECORD_OUTPUT_H

#include "signal/record/file/held_file.h"
#include "signal/record/file/rotation.h"

/* Lets the file go for good. */
void output_close(void);

/* Closes any earlier file. `inherited` is a descriptor that a parent left for this plan, or -1. */
void output_set_plan(const struct output_plan *plan, int inherited);

/* Takes over the first file as claim_open gave it. These return 0 or an error number. */
int output_adopt(long opened);

/* Makes sure that the period's file is open. */
int output_open(uint64_t period);
int output_append(uint64_t period, struct bytes chunk);

/* Closes the file if it takes one of the few numbers that the program has, and can be had again.
 * Each append then opens the file for itself. */
void output_give_back_scarce_number(void);

/* Call while the next file of a rotation can still be opened: see keeper.h. */
void output_leave_to_keeper(void);

/* Whether a thread with a table of its own has no way to the file, although the program's threads
 * may still hold it. */
bool output_is_out_of_reach(uint64_t period);

uint32_t output_run(void);
uint64_t output_period_at(uint64_t time_ns);
uint64_t output_period_start(uint64_t period);

/* The file in use, or the one that could not be opened. */
const char *output_path(void);

#endif
