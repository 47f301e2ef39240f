/* Stacks seen function by function: as a tree of calls, and as a total for each function. */
#ifndef ANALYSIS_CALL_TREE_H
#define ANALYSIS_CALL_TREE_H

#include "model/profile.h"

/* Some of a profile's tallies. */
struct tallies {
    const struct tally *items;
    size_t count;
};

static inline struct tallies all_tallies(const struct profile *profile)
{
    return (struct tallies){profile->tallies.items, profile->tallies.count};
}

/* Call 0 is the root, which has no function. A parent's id is lower than its children's. */
struct call {
    uint32_t parent;
    uint32_t function;
    uint32_t first_child, next_sibling; /* the largest comes first; 0 ends the list */
    uint32_t anchor; /* where own code that it calls is put; see tree_shape's `libraries` */
    bool is_bridged; /* in some stack, library frames lie between it and its parent */
    bool is_inlined; /* in every stack that has it */
    struct amount self, total;
};

typedef TABLE(struct call) call_tree;

/* All zeros gives every frame, from the outermost inwards. */
struct tree_shape {
    bool hides_start_up;  /* _start, clone and the like */
    bool joins_recursion; /* a function that calls itself directly appears once */
    const bool *roots;    /* a flag for each function: start from these, and drop other stacks */
    bool is_inverted;     /* children are callers; without `roots`, start from the innermost */
    double least;         /* calls with less may be left out, which is quicker; totals stay right */

    /* NULL, or a flag for each function (see own_code.h). Own code that a library calls then hangs
     * from the call into that library, so that all the ways from std::sort to a comparison are one.
     */
    const bool *libraries;
};

/* The caller frees the result with table_free. */
call_tree call_tree_of(const struct profile *profile, struct tallies tallies,
                       struct tree_shape shape);

struct function_total {
    uint32_t function;
    struct amount self;
    struct amount total; /* a stack counts once, however often the function is in it */
};

typedef ARRAY(struct function_total) function_totals;

/* Every function in the tallies, by self time and then by total, largest first. The caller frees
 * the result with array_free. */
function_totals function_totals_of(const struct profile *profile, struct tallies tallies);

/* All zeros leaves a list as it is. */
struct ranking {
    bool is_by_total;
    int most_rows;
};

void function_totals_rank(function_totals *rows, struct ranking ranking);

#endif
