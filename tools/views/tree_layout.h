/* Turns a tree into rows, and folds it (see pruning.h) until they fit. */
#ifndef VIEWS_TREE_LAYOUT_H
#define VIEWS_TREE_LAYOUT_H

#include "analysis/call_tree.h"

struct tree_view {
    const char *title;
    struct amount whole;   /* what the shares are of */
    double least;          /* smaller calls are left out */
    const bool *libraries; /* as in the tree's shape; if NULL, nothing is folded */
    int most_rows; /* if not 0, it folds only if it must, then leaves more out until it fits */
    bool is_inverted;
};

struct row {
    const struct call *call;
    int depth;
    int folded;      /* how many calls just above this one have no row, and are not named on it */
    bool is_bridged; /* there are more than those, in number unknown */
    uint32_t led_by; /* the function to name before a state: the write of "write › [kernel]" */
    bool is_last;    /* of its parent's */
};

struct tree_layout {
    ARRAY(struct row) rows; /* from top to bottom; the caller frees them with array_free */
    double least;
    double least_library; /* the same inside libraries, or 0 if that left nothing more out */
};

struct tree_layout tree_layout_of(const struct profile *profile, const call_tree *tree,
                                  const struct tree_view *view);

#endif
