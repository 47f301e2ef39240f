#include "views/tree.h"

#include <sys/param.h>

#include "model/function_name.h"
#include "views/terminal.h"

#define INLINED_NOTE " (inlined)"

enum { INDENT_COLUMNS = 3, DEPTH_COLUMNS = 6, NAME_COLUMNS = 24, BAR_COLUMNS = 20 };

/* A chain lasts while a call has one child to show, which keeps this much of the head's time. */
static const double CHAIN_SHARE = 0.85;
static const double THRESHOLD_STEP = 1.1, HIGHEST_THRESHOLD_PERCENT = 25;

struct row {
    uint32_t call;
    int depth;
    int folded; /* how many calls above this one have no row */
    bool is_last;
};

typedef ARRAY(struct row) row_array;

struct layout {
    const struct call *calls;
    double least_ns;
    bool folds;
    size_t most_rows;
    row_array rows;
};

static uint32_t if_shown(const struct layout *layout, uint32_t call)
{
    return call && layout->calls[call].total.ns >= layout->least_ns ? call : 0;
}

/* The row that comes first under `head`; its call is 0 if there is none. */
static struct row first_row_under(const struct layout *layout, struct row head)
{
    const struct call *calls = layout->calls;
    uint32_t tail = head.call;
    int links = 0;

    for (uint32_t child; layout->folds && (child = if_shown(layout, calls[tail].first_child));) {
        if (if_shown(layout, calls[child].next_sibling) ||
            calls[child].total.ns < CHAIN_SHARE * calls[head.call].total.ns)
            break;
        tail = child;
        links++;
    }
    if (links > 1)
        return (struct row){tail, head.depth + 1, links - 1, true};
    return (struct row){.call = if_shown(layout, calls[head.call].first_child),
                        .depth = head.depth + 1};
}

/* Returns whether all the rows fit. */
static bool lay_out(struct layout *layout)
{
    row_array pending = {0};

    layout->rows.count = 0;
    array_push(&pending, (struct row){.call = if_shown(layout, layout->calls[0].first_child)});
    while (pending.count > 0 && layout->rows.count <= layout->most_rows) {
        struct row row = pending.items[--pending.count];
        if (row.call == 0)
            continue;
        const uint32_t sibling = if_shown(layout, layout->calls[row.call].next_sibling);
        row.is_last = sibling == 0;
        array_push(&layout->rows, row);
        array_push(&pending, (struct row){.call = sibling, .depth = row.depth});
        array_push(&pending, first_row_under(layout, row));
    }
    array_free(&pending);
    return layout->rows.count <= layout->most_rows;
}

static void fit_rows(struct layout *layout, double whole_ns)
{
    while (!lay_out(layout)) {
        if (percent_of(layout->least_ns, whole_ns) > HIGHEST_THRESHOLD_PERCENT || whole_ns <= 0) {
            layout->rows.count = layout->most_rows;
            return;
        }
        if (layout->folds)
            layout->least_ns = MAX(layout->least_ns * THRESHOLD_STEP, whole_ns / 1000);
        layout->folds = true;
    }
}

static struct phrase fold_note(const struct row *row)
{
    return row->folded ? phrase_of("(%d more) %s ", row->folded, glyph("›", ">"))
                       : (struct phrase){""};
}

/* `goes_on` says for each depth whether a later row hangs from it. Returns the columns used. */
static int print_branches(const struct row *row, const bool *goes_on, int columns)
{
    const int room = MAX(columns - NAME_COLUMNS, DEPTH_COLUMNS + INDENT_COLUMNS);
    int depth = 1, used = 0;

    /* Past the edge, the indentation starts again after the number of levels that it omits. */
    if (row->depth * INDENT_COLUMNS > room) {
        const int levels = (room - DEPTH_COLUMNS) / INDENT_COLUMNS;
        depth += (row->depth - 1) / levels * levels;
        used = print_styled(STYLE_FAINT, phrase_of("+%-*d", DEPTH_COLUMNS - 1, depth - 1).text,
                            ANY_WIDTH);
    }
    for (; depth <= row->depth; depth++) {
        const char *branch = depth < row->depth ? goes_on[depth] ? glyph("│  ", "|  ") : "   "
                             : row->is_last     ? glyph("└─ ", "`- ")
                                                : glyph("├─ ", "|- ");
        used += print_styled(STYLE_FAINT, branch, ANY_WIDTH);
    }
    return used;
}

static int print_call(const struct profile *profile, const struct call *call, const struct row *row,
                      int columns)
{
    int used = 0;

    if (columns >= NAME_COLUMNS)
        used += print_styled(STYLE_FAINT, fold_note(row).text, ANY_WIDTH);
    used += print_function(&profile->functions.items[call->function], columns - used);
    if (call->is_inlined && used + text_width(INLINED_NOTE) <= columns)
        used += print_styled(STYLE_FAINT, INLINED_NOTE, ANY_WIDTH);
    return used;
}

static int widest_row(const struct profile *profile, const struct layout *layout)
{
    int widest = 0;

    FOR_EACH (row, &layout->rows) {
        const struct call *call = &layout->calls[row->call];
        const struct short_name name =
            function_short_name(&profile->functions.items[call->function]);
        const int width = row->depth * INDENT_COLUMNS + text_width(fold_note(row).text) +
                          text_width(name.text) + (call->is_inlined ? text_width(INLINED_NOTE) : 0);
        widest = MAX(widest, width);
    }
    return widest;
}

/* Returns the columns that are left for the tree itself. */
static int print_heading(const struct tree_view *view, double least_ns)
{
    const struct phrase figures =
        phrase_of("%*s%*s%s%s  ", PERCENT_COLUMNS, "total", SHARE_COLUMNS - PERCENT_COLUMNS, "",
                  view->shows_self ? "   self" : "", waiting_heading(view->whole));
    const int columns = terminal()->columns - print_styled(STYLE_BOLD, figures.text, ANY_WIDTH);
    const int left = columns - print_styled(STYLE_BOLD, view->title, columns);
    const struct phrase note = phrase_of(", down to %.2g%%", percent_of(least_ns, view->whole.ns));

    if (least_ns > 0 && text_width(note.text) <= left)
        print_styled(STYLE_FAINT, note.text, ANY_WIDTH);
    putchar('\n');
    return columns;
}

void print_tree(const struct profile *profile, const call_tree *tree, struct tree_view view)
{
    struct layout layout = {.calls = tree->items,
                            .least_ns = view.whole.ns * view.least_percent / 100,
                            .folds = view.always_folds,
                            .most_rows = view.most_rows ? (size_t)view.most_rows : SIZE_MAX};

    fit_rows(&layout, view.whole.ns);
    const int columns = print_heading(&view, layout.least_ns);
    const int widest = widest_row(profile, &layout) + 2;
    const int bar_columns = MIN(BAR_COLUMNS, columns - widest);
    bool *goes_on = allocate(layout.rows.count, sizeof *goes_on);

    FOR_EACH (row, &layout.rows) {
        const struct call *call = &tree->items[row->call];
        const double fraction = percent_of(call->total.ns, view.whole.ns) / 100;
        goes_on[row->depth] = !row->is_last;
        print_share(call->total, view.whole);
        if (view.shows_self)
            print_percent(call->self.ns, view.whole.ns);
        print_waiting(call->total, view.whole);
        fputs("  ", stdout);
        int used = print_branches(row, goes_on, columns);
        used += print_call(profile, call, row, columns - used);
        if (bar_columns >= BAR_COLUMNS / 2 && fraction * bar_columns >= 0.5) {
            printf("%*s", widest - used, "");
            print_bar(fraction, bar_columns);
        }
        putchar('\n');
    }
    free(goes_on);
    array_free(&layout.rows);
}
