/* The lines that allocated, or that waited for or held a lock. See analysis/sites.h. */
#ifndef VIEWS_SITES_H
#define VIEWS_SITES_H

#include "analysis/call_tree.h"

void print_sites(const struct profile *profile, struct tallies tallies, struct amount whole,
                 double least_percent, int most_rows, const bool *libraries);

/* A few rows of each side value that was recorded, and about how many rows that takes. */
void print_side_values(const struct profile *profile, const bool *libraries);
int side_value_rows(const struct profile *profile);

#endif
