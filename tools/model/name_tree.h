/* Shortens a C++ name from the tree that the demangler makes of its symbol. */
#ifndef MODEL_NAME_TREE_H
#define MODEL_NAME_TREE_H

#include "format/sink.h"

/* Writes the qualified name, and whatever `name` has around the symbol's own, such as "@plt". Fails
 * if `name` did not come from `symbol`, or that is not C++'s. */
bool name_tree_shorten(struct sink *out, const char *name, const char *symbol);

#endif
