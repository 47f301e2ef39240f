/* `sampler diff`, as text and as JSON. */
#ifndef VIEWS_DIFF_H
#define VIEWS_DIFF_H

#include "compare/comparison.h"

/* Changes of less than `least_percent` of the run are left out, and so are most that are noise. */
void print_diff(const struct diff *diff, enum quantity quantity, double least_percent);

/* By time, the causes come first. */
void print_json_diff(const struct diff *diff, enum quantity quantity);

#endif
