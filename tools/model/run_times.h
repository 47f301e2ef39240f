/* The time of a whole run on each side, and how sure the difference is. */
#ifndef MODEL_RUN_TIMES_H
#define MODEL_RUN_TIMES_H

#include "model/pairing.h"

struct run_side {
    int count;         /* of the runs that are used */
    int outliers;      /* runs so much slower than the others that they are left out */
    int *batch_of_run; /* for pairing_histories */
};

struct run_times {
    struct run_side sides[SIDES];
    bool were_in_turn;      /* so that slow drift fell on both sides */
    struct shift whole;     /* all that passed the filters, with `unsampled` */
    struct shift unsampled; /* CPU time in no sample; zero unless it is notable and can be added */
    struct shift elapsed;   /* zero for a side that does not say */
    double spread;          /* the standard error of whole.after / whole.before */
};

struct run_times run_times_of(const struct profile *const profiles[SIDES]);
void run_times_free(struct run_times *times);

/* Then nothing shows how runs differ, and the noise is only that of sampling. */
static inline bool run_times_are_single(const struct run_times *times)
{
    return times->sides[BEFORE].count < 2 && times->sides[AFTER].count < 2;
}

#endif
