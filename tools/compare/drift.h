/* Drift is the factor by which the machine's speed changed the time of code that nobody touched. */
#ifndef COMPARE_DRIFT_H
#define COMPARE_DRIFT_H

#include "compare/run_times.h"

struct drift {
    double factor; /* of the time after to the time before */
    double error;  /* its standard error, as a fraction */
    double usual;  /* the scale of the drift that was to be expected, likewise */
};

/* The factor that most of the code agrees on, within what the runs make believable. */
struct drift drift_of(const struct pairing *pairing, const struct run_times *runs);

/* How much of a change in this direction drift may account for, as a fraction. */
double drift_allowance(struct drift drift, double change);

#endif
