/* Where events came from, in the user's own code: the lines that allocated, or took a lock. */
#ifndef ANALYSIS_SITES_H
#define ANALYSIS_SITES_H

#include "analysis/call_tree.h"

/* The innermost line of own code that is not in a wrapper such as xmalloc. */
struct site {
    const char *file;
    uint32_t function, line;
    uint32_t callee; /* the function that its largest stack goes on to, or 0 */
    double largest;
    struct amount amount;
};

typedef TABLE(struct site) site_table;

/* Largest first. For `libraries`, see own_code.h. The caller frees the result with table_free. */
site_table sites_of(const struct profile *profile, struct tallies tallies, const bool *libraries);

#endif
