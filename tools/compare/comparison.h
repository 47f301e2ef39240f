/* How two profiles differ, in time and in shares, and whether that is more than noise.
 * docs/comparing.md has the reasoning. */
#ifndef COMPARE_COMPARISON_H
#define COMPARE_COMPARISON_H

#include "compare/causes.h"
#include "compare/likeness.h"

enum certainty {
    VERDICT_NONE,     /* no difference shows */
    VERDICT_MEASURED, /* with one run a side, which may all be drift */
    VERDICT_PROBABLE, /* the runs vary too much to tell, but some functions really changed */
    VERDICT_SUSPECT,  /* it grew past a gate's limit, and passes the one-sided test only */
    VERDICT_REAL,
};

/* Whether one figure of a run changed, and by what percentage. */
struct verdict {
    enum figure figure;
    enum certainty certainty;
    double percent;
    int direction; /* 1 if it grew, -1 if it fell, and 0 if that is within the noise */
};

/* What the verdict is asked to rest on. */
enum ground { ON_ALL, ON_CPU, ON_ELAPSED };

struct diff_options {
    enum ground ground;
    bool ignores_failure;
    bool has_gate;
    double gate_percent; /* the growth that the gate allows */
};

struct diff {
    const struct profile *before, *after;
    const char *titles[SIDES]; /* the first files' names, unless the caller has better ones */
    struct likeness likeness;
    struct pairing pairing; /* its rows are the changes */
    struct run_times runs;
    struct drift drift;
    cause_array causes;
    struct verdict verdict; /* on the figure that leads */
    struct verdict second;  /* on the other, if two are judged; else the same */
};

/* Both profiles must have KEEP_SLICES, and outlast the result. */
struct diff diff_of(const struct profile *before, const struct profile *after,
                    struct diff_options options);
void diff_free(struct diff *diff);

/* Why the times cannot be compared, or NULL if they can. */
static inline const char *diff_obstacle(const struct diff *diff)
{
    return *diff->likeness.obstacle ? diff->likeness.obstacle : NULL;
}

/* Takes the verdict back, for this reason. */
void diff_obstruct(struct diff *diff, const char *obstacle);

enum quantity { BY_SHARE, BY_TIME };

static inline struct shift change_shift(const struct change *change, enum quantity quantity,
                                        enum measure measure)
{
    return quantity == BY_SHARE ? change->shares[measure] : change->times[measure];
}

/* The rows that have samples, the largest change first, whether up or down. The caller frees it. */
id_array diff_ranking(const struct diff *diff, enum quantity quantity, enum measure measure);

#endif
