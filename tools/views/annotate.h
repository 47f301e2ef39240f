/* `sampler annotate`: source, with a share beside each line. */
#ifndef VIEWS_ANNOTATE_H
#define VIEWS_ANNOTATE_H

#include "model/profile.h"

/* Prints the chosen functions (a flag for each function), then those that are inlined into them.
 * `folders` are searched for source files. Fails if none of the chosen has line numbers. */
bool print_annotated(const struct profile *profile, const bool *chosen, const text_array *folders);

#endif
