/* How far a figure could differ in another run, judged by how it varies in the runs at hand. */
#ifndef COMPARE_NOISE_H
#define COMPARE_NOISE_H

#include "model/profile.h"

/* The time in each slice of a profile, or in each batch of its runs. */
struct series {
    double value[MAX_SLICES];
    size_t places; /* the values from here on are 0 */
    struct amount sum;
};

static inline void series_add(struct series *series, int place, struct amount amount)
{
    series->value[place] += amount.value;
    if (series->places <= (size_t)place)
        series->places = (size_t)place + 1;
    amount_add(&series->sum, amount);
}

/* A figure, its variance, and the degrees of freedom behind that variance. */
struct estimate {
    double value, variance, freedom;
};

/* For a variance that is known, and not estimated. */
#define AMPLE_FREEDOM 1e6

/* What a floor under a variance is worth. Student's quantile is large for a few runs because their
 * variance may be far too small by chance, and the floor rules out the worst of that. */
enum { FLOOR_FREEDOM = 3 };

/* Each gives the ratio of `part` to `whole`, with the variance that the series show. */

/* Places that are independent of each other. */
struct estimate noise_between_runs(const struct series *part, const struct series *whole);

/* Slices of time, with all that varies counted as chance. */
struct estimate noise_between_slices(const struct series *part, const struct series *whole);

/* The same, but long phases and regular rounds are taken to recur in every run. */
struct estimate noise_beyond_pattern(const struct series *part, const struct series *whole);

/* The number of standard deviations that a normal variable passes, either way, with this chance. */
double noise_normal_quantile(double chance);

/* How many it takes for a false alarm among so many figures to have a chance of 1% (Bonferroni). */
double noise_deviations_among(double figures);

/* The difference between two estimates that is as unlikely as that many standard deviations. */
double noise_limit(struct estimate a, struct estimate b, double deviations);

/* The same for the means of a few runs, with this chance, whatever their numbers. */
double noise_limit_of_means(struct estimate a, struct estimate b, double chance);

/* The same for one mean and zero: Student's test. */
double noise_limit_of_mean(struct estimate mean, double chance);

#endif
