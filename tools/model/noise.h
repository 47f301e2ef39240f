/* How far a share could differ in another run, judged by how it varies within this one. */
#ifndef MODEL_NOISE_H
#define MODEL_NOISE_H

#include "model/profile.h"

/* The time in each slice of a profile. */
struct series {
    double ns[MAX_SLICES];
};

/* A share from 0 to 1, its variance, and the degrees of freedom behind that variance. */
struct estimate {
    double share, variance, freedom;
};

struct estimate noise_estimate(const struct profile *profile, const struct series *part,
                               const struct series *whole);

/* The number of standard deviations that a normal variable passes, either way, with this chance. */
double noise_normal_quantile(double chance);

/* The difference between two estimates that is as unlikely as that many standard deviations. */
double noise_limit(struct estimate a, struct estimate b, double deviations);

#endif
