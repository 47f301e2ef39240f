/* Lists of functions, as text. Shares are of `whole`. */
#ifndef VIEWS_FLAT_H
#define VIEWS_FLAT_H

#include "analysis/call_tree.h"

/* Every function whose total is at least `least_percent`, by self time unless `ranking` says
 * otherwise. */
void print_flat(const struct profile *profile, struct tallies tallies, struct amount whole,
                double least_percent, struct ranking ranking);

/* The few with the most self time. Time in the kernel or waiting is listed by what led to it. */
void print_hottest(const struct profile *profile, struct tallies tallies, struct amount whole,
                   double least_percent, int most_rows, const bool *libraries);

#endif
