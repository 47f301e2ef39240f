/* `sampler report`, as text and as JSON. */
#ifndef VIEWS_REPORT_H
#define VIEWS_REPORT_H

#include "analysis/call_tree.h"

enum report_view { VIEW_OVERVIEW, VIEW_TREE, VIEW_FLAT, VIEW_CALLERS, VIEW_CALLEES };

struct report {
    enum report_view view;
    const bool *functions; /* whose callers or callees to show: a flag for each function */
    const char *by;        /* see groups.h; NULL for the profile in one piece */
    double least_percent;  /* text leaves out what is smaller; negative for the view's default */
    struct ranking ranking;
    const bool *libraries; /* for pruning (see own_code.h); print_report sets it */
};

/* The shape of the tree that the view shows. */
static inline struct tree_shape report_tree_shape(const struct report *report)
{
    return (struct tree_shape){.hides_start_up = report->view == VIEW_OVERVIEW,
                               .joins_recursion = report->view != VIEW_TREE,
                               .roots = report->functions,
                               .is_inverted = report->view == VIEW_CALLERS};
}

void print_report(const struct profile *profile, const struct report *report);
void print_json_report(const struct profile *profile, const struct report *report);

#endif
