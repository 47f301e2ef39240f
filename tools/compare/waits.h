/* Where a run waits for longer or shorter than it did. The sum over all threads cannot say: eight
 * waits at once add up to as much as eight in turn. So this takes the longest that one thread
 * waits. */
#ifndef COMPARE_WAITS_H
#define COMPARE_WAITS_H

#include "compare/run_times.h"

struct wait {
    uint32_t row;  /* the innermost function of the user's own */
    uint32_t call; /* the row of what that called to wait, or the same */
    struct shift longest;
};

typedef ARRAY(struct wait) wait_array;

/* The few that changed by much of `elapsed_change`, the largest first. The profiles must have
 * KEEP_WAITERS. The caller frees the result. */
wait_array waits_of(const struct pairing *pairing, const struct run_times *runs,
                    double elapsed_change);

#endif
