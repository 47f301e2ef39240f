/* How each function's time in one run differs between two profiles. */
#ifndef MODEL_TIMING_H
#define MODEL_TIMING_H

#include "model/drift.h"

/* Fills in the `times` of every row. */
void timing_compare(struct pairing *pairing, const struct run_times *runs, struct drift drift);

#endif
