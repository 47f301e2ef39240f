/* How two profiles differ, in time and in shares, and whether that is more than noise.
 * docs/comparing.md has the reasoning. */
#ifndef MODEL_COMPARISON_H
#define MODEL_COMPARISON_H

#include "model/causes.h"

struct diff {
    const struct profile *before, *after;
    const char *titles[SIDES]; /* the first files' names, unless the caller has better ones */
    const char *time_obstacle; /* why their times cannot be compared; NULL if they can */
    struct pairing pairing;    /* its rows are the changes */
    struct run_times runs;
    struct drift drift;
    cause_array causes;
    struct shift explained; /* the whole run, if only the causes had changed */
};

/* Both profiles must have KEEP_SLICES, and outlast the result. */
struct diff diff_of(const struct profile *before, const struct profile *after);
void diff_free(struct diff *diff);

enum verdict {
    VERDICT_NONE,     /* no difference shows */
    VERDICT_MEASURED, /* with one run a side, which may all be drift */
    VERDICT_PROBABLE, /* the runs vary too much to tell, but some functions really changed */
    VERDICT_REAL,
};

/* Whether the time of a run changed, and by what percentage if it did. */
enum verdict diff_verdict(const struct diff *diff, double *percent);

enum quantity { BY_SHARE, BY_TIME };

static inline struct shift change_shift(const struct change *change, enum quantity quantity,
                                        enum measure measure)
{
    return quantity == BY_SHARE ? change->shares[measure] : change->times[measure];
}

/* The rows that have samples, the largest change first, whether up or down. The caller frees it. */
id_array diff_ranking(const struct diff *diff, enum quantity quantity, enum measure measure);

#endif
