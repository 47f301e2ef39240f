#include "views/tree_layout.h"

#include <math.h>
#include <sys/param.h>

#include "views/folding.h"

/* What a library does inside is seldom the user's to change, so it has to be that much larger,
 * unless it is a large part of the tree. */
static const double LIBRARY_FACTOR = 4, LARGE_PART = 0.2;

/* Thresholds, as parts of the tree. Past the terse one, rows go to branches and not to frames. */
static const double LOWEST_THRESHOLD = 0.002, TERSE_THRESHOLD = 0.06, HIGHEST_THRESHOLD = 0.25;
static const double THRESHOLD_STEP = 1.1;

/* A call, and the row that it would have. */
struct candidate {
    struct path path;
    struct row row;
};

struct planner {
    struct folding folding;
    struct tree_layout layout;
    ARRAY(struct candidate) pending; /* rows yet to be added, the next one last */
    ARRAY(struct candidate) unjudged;
    path_array children; /* scratch */
};

/* `row` has what the children inherit from the folded calls above them. */
static void queue_children(struct planner *planner, const struct path *path, struct row row)
{
    folding_children(&planner->folding, path, &planner->children);
    FOR_EACH (child, &planner->children) {
        struct candidate candidate = {*child, row};
        candidate.row.call = child->call;
        candidate.row.is_bridged |= child->call->is_bridged;
        array_push(&planner->unjudged, candidate);
    }
}

static int smaller_first(const void *a, const void *b)
{
    const struct call *first = ((const struct candidate *)a)->row.call;
    const struct call *second = ((const struct candidate *)b)->row.call;

    return first->total.ns != second->total.ns ? ORDER(first->total.ns, second->total.ns)
                                               : ORDER(second, first);
}

/* Makes pending the rows that hang from a call, through any calls that are folded. */
static void find_rows_under(struct planner *planner, const struct path *parent, int depth)
{
    const size_t first = planner->pending.count;

    queue_children(planner, parent, (struct row){.depth = depth});
    while (planner->unjudged.count > 0) {
        struct candidate next = planner->unjudged.items[--planner->unjudged.count];
        const enum fate fate = folding_fate(&planner->folding, &next.path);
        if (fate == HAS_ROW) {
            array_push(&planner->pending, next);
            continue;
        }
        next.row.folded += fate == FOLDED;
        if (fate == NAMED_ON_STATE && !next.row.led_by)
            next.row.led_by = next.row.call->function;
        queue_children(planner, &next.path, next.row);
    }
    if (planner->pending.count > first) {
        struct candidate *found = planner->pending.items + first;
        qsort(found, planner->pending.count - first, sizeof *found, smaller_first);
        found->row.is_last = true;
    }
}

/* Returns whether all the rows fit. */
static bool lay_out(struct planner *planner, size_t most_rows)
{
    struct tree_layout *layout = &planner->layout;
    struct folding *folding = &planner->folding;

    layout->rows.count = planner->pending.count = 0;
    folding->has_cut_a_library = false;
    find_rows_under(planner, &(struct path){.call = folding->calls}, 0);
    while (planner->pending.count > 0 && layout->rows.count < most_rows) {
        const struct candidate next = planner->pending.items[--planner->pending.count];
        array_push(&layout->rows, next.row);
        find_rows_under(planner, &next.path, next.row.depth + 1);
    }
    layout->least_ns = folding->least_ns;
    layout->least_library_ns = folding->has_cut_a_library ? folding->least_library_ns : 0;
    return planner->pending.count == 0;
}

/* Takes the next step towards fewer rows. Returns false if it is the last. */
static bool tighten(struct folding *folding, const bool *libraries)
{
    const double tree_ns = folding->calls[0].total.ns;

    if (!folding->libraries && libraries) {
        folding->libraries = libraries;
        return true;
    }
    folding->least_ns = MAX(folding->least_ns * THRESHOLD_STEP, LOWEST_THRESHOLD * tree_ns);
    folding->least_library_ns = MIN(LIBRARY_FACTOR * folding->least_ns, LARGE_PART * tree_ns);
    folding->terse_below_ns = folding->least_ns > TERSE_THRESHOLD * tree_ns ? INFINITY : 0;
    return folding->least_ns < HIGHEST_THRESHOLD * tree_ns;
}

/* Gives the largest calls back the frames that terseness took, while there are rows to spare. */
static void use_spare_rows(struct planner *planner, size_t most_rows)
{
    struct folding *folding = &planner->folding;
    double fitting_ns;

    do {
        fitting_ns = folding->terse_below_ns;
        folding->terse_below_ns = MIN(fitting_ns / THRESHOLD_STEP, folding->calls[0].total.ns);
    } while (fitting_ns > folding->least_ns && lay_out(planner, most_rows));
    folding->terse_below_ns = fitting_ns;
    lay_out(planner, most_rows);
}

struct tree_layout tree_layout_of(const struct profile *profile, const call_tree *tree,
                                  const struct tree_view *view)
{
    struct planner planner = {.folding = {.profile = profile,
                                          .calls = tree->items,
                                          .libraries = view->most_rows ? NULL : view->libraries,
                                          .is_inverted = view->is_inverted,
                                          .least_ns = view->least_ns}};
    const size_t most_rows = view->most_rows ? (size_t)view->most_rows : SIZE_MAX;

    for (bool can_tighten = true; !lay_out(&planner, most_rows) && can_tighten;)
        can_tighten = tighten(&planner.folding, view->libraries);
    if (planner.folding.terse_below_ns > 0)
        use_spare_rows(&planner, most_rows);
    array_free(&planner.pending);
    array_free(&planner.unjudged);
    array_free(&planner.children);
    return planner.layout;
}
