/* A change shows in a function's callers and callees too. This finds the few functions that account
 * for it, and counts no stack twice. */
#ifndef MODEL_CAUSES_H
#define MODEL_CAUSES_H

#include "model/drift.h"

struct cause {
    uint32_t row;
    enum measure measure;
    double ns; /* what it adds to a run, beyond drift and the causes before it */
};

typedef ARRAY(struct cause) cause_array;

/* The largest first. The rows must have their times. The caller frees the result. */
cause_array causes_of(const struct pairing *pairing, const struct run_times *runs,
                      struct drift drift);

#endif
