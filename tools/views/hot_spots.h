/* Self time, with [kernel] and [waiting] split by the function that led to them: "read [kernel]"
 * says more than one large row for all system calls. */
#ifndef VIEWS_HOT_SPOTS_H
#define VIEWS_HOT_SPOTS_H

#include "analysis/call_tree.h"

struct hot_spot {
    uint32_t function;
    uint32_t state; /* the marker's function, or 0 */
    struct amount amount;
};

typedef TABLE(struct hot_spot) hot_spots;

/* Largest first. A wait goes to its waiting_call, for which it needs `libraries`. The caller frees
 * the result with table_free. */
hot_spots hot_spots_of(const struct profile *profile, struct tallies tallies,
                       const bool *libraries);

/* Returns the columns used. */
int print_hot_spot(const struct profile *profile, const struct hot_spot *spot, int columns);

#endif
