#include "views/tree_layout.h"

#include <math.h>
#include <sys/param.h>

#include "views/pruning.h"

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
    struct pruning pruning;
    struct tree_layout layout;
    ARRAY(struct candidate) pending; /* rows yet to be added, the next one last */
    ARRAY(struct candidate) unjudged;
    path_array children; /* scratch */
};

/* `row` has what the children inherit from the folded calls above them. */
static void queue_children(struct planner *planner, const struct path *path, struct row row)
{
    pruning_children(&planner->pruning, path, &planner->children);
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

    return first->total.value != second->total.value
               ? ORDER(first->total.value, second->total.value)
               : ORDER(second, first);
}

/* Makes pending the rows that hang from a call, through any calls that are folded. */
static void find_rows_under(struct planner *planner, const struct path *parent, int depth)
{
    const size_t first = planner->pending.count;

    queue_children(planner, parent, (struct row){.depth = depth});
    while (planner->unjudged.count > 0) {
        struct candidate next = planner->unjudged.items[--planner->unjudged.count];
        const enum fate fate = pruning_fate(&planner->pruning, &next.path);
        if (fate == HAS_ROW) {
            array_push(&planner->pending, next);
            continue;
        }
        next.row.folded += fate == PRUNED;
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
    struct pruning *pruning = &planner->pruning;

    layout->rows.count = planner->pending.count = 0;
    pruning->has_cut_a_library = false;
    find_rows_under(planner, &(struct path){.call = pruning->calls}, 0);
    while (planner->pending.count > 0 && layout->rows.count < most_rows) {
        const struct candidate next = planner->pending.items[--planner->pending.count];
        array_push(&layout->rows, next.row);
        find_rows_under(planner, &next.path, next.row.depth + 1);
    }
    layout->least = pruning->least;
    layout->least_library = pruning->has_cut_a_library ? pruning->least_library : 0;
    return planner->pending.count == 0;
}

/* Takes the next step towards fewer rows. Returns false if it is the last. */
static bool tighten(struct pruning *pruning, const bool *libraries)
{
    const double tree_total = pruning->calls[0].total.value;

    if (!pruning->libraries && libraries) {
        pruning->libraries = libraries;
        return true;
    }
    pruning->least = MAX(pruning->least * THRESHOLD_STEP, LOWEST_THRESHOLD * tree_total);
    pruning->least_library = MIN(LIBRARY_FACTOR * pruning->least, LARGE_PART * tree_total);
    pruning->terse_below = pruning->least > TERSE_THRESHOLD * tree_total ? INFINITY : 0;
    return pruning->least < HIGHEST_THRESHOLD * tree_total;
}

/* Gives the largest calls back the frames that terseness took, while there are rows to spare. */
static void use_spare_rows(struct planner *planner, size_t most_rows)
{
    struct pruning *pruning = &planner->pruning;
    double fitting;

    do {
        fitting = pruning->terse_below;
        pruning->terse_below = MIN(fitting / THRESHOLD_STEP, pruning->calls[0].total.value);
    } while (fitting > pruning->least && lay_out(planner, most_rows));
    pruning->terse_below = fitting;
    lay_out(planner, most_rows);
}

struct tree_layout tree_layout_of(const struct profile *profile, const call_tree *tree,
                                  const struct tree_view *view)
{
    struct planner planner = {.pruning = {.profile = profile,
                                          .calls = tree->items,
                                          .libraries = view->most_rows ? NULL : view->libraries,
                                          .is_inverted = view->is_inverted,
                                          .least = view->least}};
    const size_t most_rows = view->most_rows ? (size_t)view->most_rows : SIZE_MAX;

    for (bool can_tighten = true; !lay_out(&planner, most_rows) && can_tighten;)
        can_tighten = tighten(&planner.pruning, view->libraries);
    if (planner.pruning.terse_below > 0)
        use_spare_rows(&planner, most_rows);
    array_free(&planner.pending);
    array_free(&planner.unjudged);
    array_free(&planner.children);
    return planner.layout;
}
