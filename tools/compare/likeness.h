/* Whether the runs of two profiles can be held against each other: they measure one thing, none was
 * cut short, they ended alike, and each side's are of one program. */
#ifndef COMPARE_LIKENESS_H
#define COMPARE_LIKENESS_H

#include "compare/change.h"

enum { OBSTACLE_BYTES = 1024 };

struct likeness {
    char obstacle[OBSTACLE_BYTES]; /* why their times cannot be compared; empty if they can */
    bool has_like_shares;          /* as two stretches of a service have, whatever their lengths */
    bool is_complete;              /* every run is on record from its start to its end */
    bool is_partial;               /* every run is a stretch of a program that ran on */
    bool commands_vary;            /* within a side, as a seed or a temporary file's name does */
    const struct process *failure; /* a first process that did not exit with 0, or NULL */
};

struct likeness likeness_of(const struct profile *const profiles[SIDES], bool ignores_failure);

/* A run's first process, as it started and as it ended. Both are blank in another tool's file. */
struct root {
    const struct process *first, *last;
};

/* One for each run. The caller frees them. */
struct root *roots_of(const struct profile *profile);

#endif
