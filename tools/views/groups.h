/* `--by`: a profile split into parts that add up to the whole. Each way is a row in groups.c. */
#ifndef VIEWS_GROUPS_H
#define VIEWS_GROUPS_H

#include "analysis/call_tree.h"

struct group {
    const char *name;   /* a thread's, a program's, a file's and so on */
    uint32_t number;    /* the tid, pid or line; 0 if there is none */
    uint32_t owner;     /* the process, or a line's function */
    uint32_t pool_size; /* how many threads were joined in it, or 0 */
    char *pool_name;    /* owns `name` then */
    struct amount amount;
    ARRAY(struct tally) tallies;
};

typedef TABLE(struct group) group_table;

struct grouping {
    const char *name;        /* as the user types it; "label:KEY" takes any key */
    unsigned keep;           /* the enum keep that it needs */
    const char *number_name; /* what a group's number is, or NULL */
    struct group (*group_of)(const struct profile *, const struct tally *, const char *key);
};

/* Complains and gives NULL if there is no such way. */
const struct grouping *grouping_find(const char *typed);

/* Largest first. */
group_table groups_of(const struct profile *profile, const char *typed);

/* Joins the groups of threads whose names differ only in their last number, as "worker-*", unless
 * that would leave just one. */
void groups_join_pools(const struct profile *profile, group_table *groups);

void groups_free(group_table *groups);

static inline struct tallies group_tallies(const struct group *group)
{
    return (struct tallies){group->tallies.items, group->tallies.count};
}

#endif
