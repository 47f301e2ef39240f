/* How each function's time in one run differs between two profiles. */
#ifndef COMPARE_TIMING_H
#define COMPARE_TIMING_H

#include "compare/drift.h"

/* Fills in the `times` of every row. */
void timing_compare(struct pairing *pairing, const struct run_times *runs, struct drift drift);

#endif
