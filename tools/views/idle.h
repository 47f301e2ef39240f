/* The overview sets the waits of idle threads apart, so that they do not fill the screen. */
#ifndef VIEWS_IDLE_H
#define VIEWS_IDLE_H

#include "analysis/call_tree.h"

struct idle_split {
    ARRAY(struct tally) active, idle;
    struct amount active_amount, idle_amount;
    double idle_threads;
};

/* Both are empty if nothing waits. */
struct idle_split idle_split_of(const struct profile *profile);
void idle_split_free(struct idle_split *split);

/* Says what is set apart and where it waits. Returns the rows that it printed. */
int print_idle(const struct profile *profile, const struct idle_split *split,
               const bool *libraries);

#endif
