/* Which calls of a tree are worth a row. What stays is what the user can act on: where the time
 * divides or ends, the last frames of their own code, and the call that those make. */
#ifndef VIEWS_PRUNING_H
#define VIEWS_PRUNING_H

#include "analysis/call_tree.h"

struct pruning {
    const struct profile *profile;
    const struct call *calls;
    const bool *libraries; /* as in the tree's shape; if NULL, every call that is shown has a row */
    bool is_inverted;
    double least;           /* smaller calls are not shown */
    double least_library;   /* nor are these, inside a library that own code has called */
    double terse_below;     /* among smaller calls it keeps one frame of two, and no heads */
    bool has_cut_a_library; /* set when that makes a difference */
};

/* A call, with what is known of the way to it. That of the root has only `call`. */
struct path {
    const struct call *call;
    const struct call *last_own; /* the nearest above it that is own code, or NULL */
    bool follows_own;            /* nothing but an interpreter lies between the two */
    bool is_head;                /* of a branch */
    int named_above;             /* calls of own code with a name, below the top */
};

typedef ARRAY(struct path) path_array;

/* Replaces the contents of `children` with the calls that are shown under one, largest first. */
void pruning_children(struct pruning *pruning, const struct path *path, path_array *children);

enum fate {
    HAS_ROW,
    PRUNED,         /* its children take its place */
    NAMED_ON_STATE, /* the same, but it is named on its child's row: "write › [kernel]" */
};

enum fate pruning_fate(struct pruning *pruning, const struct path *path);

#endif
