/* Records and reads the heap of the test programs. */
#ifndef SUPPORT_HEAP_H
#define SUPPORT_HEAP_H

#include "support/profiled.h"

/* Every block of more than a few bytes is sampled, so the figures are exact. */
#define RECORD_EVERY_BLOCK "sampler record --heap=1 -o test.prof -- "
#define HEAP_CASE "$STAGE/workloads/heap_cases "

/* "by_calloc 2 by_malloc 1\n": the by_* functions that have any of that value, and their MiB. */
const char *mebibytes_by_function(const char *value, const char *file);

/* A function's total must be within 5 standard deviations of the truth, by its own margin. */
void assert_within_margin(const json_t *report, const char *function, double truth);

/* heap_cases' every_call, new_and_delete and allocates_anywhere, after they have been recorded. */
void assert_every_call_was_seen(void);
void assert_every_new_was_seen(void);
void assert_awkward_places_were_seen(void);

#endif
