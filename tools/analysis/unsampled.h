/* Holds the samples against the kernel's count of CPU time, over all that was read and whatever the
 * filters. docs/reading.md has the method. Where the profile leaves doubt, it claims the less. */
#ifndef ANALYSIS_UNSAMPLED_H
#define ANALYSIS_UNSAMPLED_H

#include "model/profile.h"

struct unsampled {
    double counted_ns; /* by the kernel, sampled or not */
    double ns;         /* the part of that which no sample stands for */
    bool is_partial;   /* the first process's death is not on record, so the count may stop early */

    /* Parts of `ns`. */
    double starting_ns; /* used by each program before sampling began in it */
    double loading_ns;  /* the part of that in a run's first program */
    double children_ns; /* used by children that were waited for, beyond what they recorded */
};

struct unsampled unsampled_of(const struct profile *profile);

/* The same for the processes that have this `run`. */
struct unsampled unsampled_of_run(const struct profile *profile, uint32_t run);

/* Whether there is enough of it to tell the user. */
bool unsampled_is_notable(const struct unsampled *unsampled);

/* The programs that were seen to start and are not in the profile, the most frequent first. The
 * caller frees the array. */
text_array unsampled_programs(const struct profile *profile);

#endif
