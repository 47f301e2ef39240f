/* Finds each function of one profile in another, where its lines may have moved, its sources may be
 * in another folder and its binary may have another name. */
#ifndef COMPARE_MATCHING_H
#define COMPARE_MATCHING_H

#include "compare/change.h"

struct match {
    uint32_t partner; /* a function of the other side, or NOT_FOUND */
    bool is_doubtful; /* it has none, but may be any of several there */
};

/* Gives each side a match for each of its functions. The caller frees both. */
void match_functions(const struct profile *const profiles[SIDES], struct match *matches[SIDES]);

#endif
