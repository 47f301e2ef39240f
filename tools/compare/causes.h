/* A change shows in a function's callers and callees too. This finds the few functions that account
 * for it, and counts no stack twice. */
#ifndef COMPARE_CAUSES_H
#define COMPARE_CAUSES_H

#include "compare/drift.h"

struct cause {
    uint32_t row;
    enum measure measure;
    double value; /* what it adds to a run, beyond drift and the causes before it */
};

typedef ARRAY(struct cause) cause_array;

/* The largest first. The rows must have their times. The caller frees the result. */
cause_array causes_of(const struct pairing *pairing, const struct run_times *runs,
                      struct drift drift);

#endif
