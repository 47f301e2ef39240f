/* The time of a whole run on each side, and how sure the difference is. */
#ifndef COMPARE_RUN_TIMES_H
#define COMPARE_RUN_TIMES_H

#include "compare/pairing.h"

enum figure {
    FIGURE_SAMPLED,   /* all that passed the filters, with FIGURE_UNSAMPLED */
    FIGURE_CPU,       /* the same without the waits */
    FIGURE_ELAPSED,   /* the life of the first process; zero for a side that does not say */
    FIGURE_UNSAMPLED, /* CPU time in no sample; zero unless it is notable and can be added */
    FIGURES,
};

/* The one or two figures that the verdict rests on. */
struct basis {
    enum figure figures[2];
    int count;
};

struct run_side {
    int count;         /* of the runs that are used */
    int outliers;      /* runs so much slower than the others that they are left out */
    int *batch_of_run; /* for pairing_histories */
};

/* A run after that took far longer than the rest, and than any before. */
struct spike {
    const char *source;  /* its file, or NULL if there is none */
    double factor;       /* of its time to theirs */
    double mean_percent; /* by which the mean of all the runs grew */
};

struct run_times {
    struct run_side sides[SIDES];
    bool were_in_turn;   /* so that slow drift fell on both sides */
    bool are_repeatable; /* whatever else the machine does */
    struct shift figures[FIGURES];
    double growth_noise[FIGURES]; /* the noise, for a question that only growth can answer */
    struct spike spike;
    double spread; /* the standard error of the ratio of the sampled times */
};

struct run_times run_times_of(const struct profile *const profiles[SIDES], struct basis basis);
void run_times_free(struct run_times *times);

/* Then runs differ by more than anything shows, and the noise is only that of sampling. */
static inline bool run_times_are_single(const struct run_times *times)
{
    return !times->are_repeatable && times->sides[BEFORE].count < 2 &&
           times->sides[AFTER].count < 2;
}

#endif
