/* Call trees, as text. */
#ifndef VIEWS_TREE_H
#define VIEWS_TREE_H

#include "model/call_tree.h"

struct tree_view {
    const char *title;
    struct amount whole;  /* what the shares are of */
    double least_percent; /* smaller calls are left out */
    int most_rows;        /* if not 0, chains are folded and more is left out, until it fits */
    bool always_folds;
    bool shows_self;
};

void print_tree(const struct profile *profile, const call_tree *tree, struct tree_view view);

#endif
