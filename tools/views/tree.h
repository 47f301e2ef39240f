/* Call trees, as text. */
#ifndef VIEWS_TREE_H
#define VIEWS_TREE_H

#include "views/tree_layout.h"

void print_tree(const struct profile *profile, const call_tree *tree, struct tree_view view);

#endif
