/* `sampler diff`, as text and as JSON. */
#ifndef VIEWS_DIFF_H
#define VIEWS_DIFF_H

#include "model/comparison.h"

struct diff {
    const struct profile *before, *after;
    change_array changes; /* printing may sort them */
};

/* Changes of less than `least_points` are left out, and so are most of those that are noise. */
void print_diff(struct diff *diff, double least_points);

void print_json_diff(const struct diff *diff);

#endif
