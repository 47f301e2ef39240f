#include "views/tree.h"

#include <sys/param.h>

#include "views/terminal.h"

#define INLINED_NOTE " (inlined)"

enum { INDENT_COLUMNS = 3, DEPTH_COLUMNS = 6, NAME_COLUMNS = 24, BAR_COLUMNS = 20 };

static struct phrase fold_note(const struct row *row, const char *arrow)
{
    return row->is_bridged ? phrase_of("%s%s", glyph("…", "..."), arrow)
           : row->folded   ? phrase_of("(%d more)%s", row->folded, arrow)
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

static int name_width(const struct profile *profile, uint32_t function)
{
    return text_width(profile->functions.items[function].shown_name);
}

static int names_width(const struct profile *profile, const struct row *row, const char *arrow)
{
    return name_width(profile, row->call->function) +
           (row->led_by ? name_width(profile, row->led_by) + text_width(arrow) : 0);
}

static int print_call(const struct profile *profile, const struct row *row, const char *arrow,
                      int columns)
{
    const struct function *functions = profile->functions.items;
    int used = 0;

    if (columns >= NAME_COLUMNS)
        used += print_styled(STYLE_FAINT, fold_note(row, arrow).text, ANY_WIDTH);
    if (row->led_by) {
        const int state = text_width(arrow) + name_width(profile, row->call->function);
        used += print_function(&functions[row->led_by],
                               MAX(columns - used - state, (columns - used) / 3));
        used += print_styled(STYLE_FAINT, arrow, columns - used);
    }
    used += print_function(&functions[row->call->function], columns - used);
    if (row->call->is_inlined && used + text_width(INLINED_NOTE) <= columns)
        used += print_styled(STYLE_FAINT, INLINED_NOTE, ANY_WIDTH);
    return used;
}

static int widest_row(const struct profile *profile, const struct tree_layout *layout,
                      const char *arrow)
{
    int widest = 0;

    FOR_EACH (row, &layout->rows) {
        const int width = row->depth * INDENT_COLUMNS + text_width(fold_note(row, arrow).text) +
                          names_width(profile, row, arrow) +
                          (row->call->is_inlined ? text_width(INLINED_NOTE) : 0);
        widest = MAX(widest, width);
    }
    return widest;
}

/* Returns the columns that are left for the tree itself. */
static int print_heading(const struct tree_view *view, const struct tree_layout *layout)
{
    const struct phrase figures =
        phrase_of("%*s%*s%s%s  ", PERCENT_COLUMNS, "total", SHARE_COLUMNS - PERCENT_COLUMNS, "",
                  view->is_inverted ? "" : "   self", waiting_heading(view->whole));
    const int columns = terminal()->columns - print_styled(STYLE_BOLD, figures.text, ANY_WIDTH);
    const int left = columns - print_styled(STYLE_BOLD, view->title, columns);
    const struct phrase least =
        phrase_of(", hiding calls under %.2g%%", percent_of(layout->least, view->whole.value));
    const struct phrase both = phrase_of("%s (%.2g%% in libraries)", least.text,
                                         percent_of(layout->least_library, view->whole.value));
    const bool says_both = layout->least_library > 0 && text_width(both.text) <= left;

    if (layout->least > 0 && text_width(least.text) <= left)
        print_styled(STYLE_FAINT, says_both ? both.text : least.text, ANY_WIDTH);
    putchar('\n');
    return columns;
}

void print_tree(const struct profile *profile, const call_tree *tree, struct tree_view view)
{
    struct tree_layout layout = tree_layout_of(profile, tree, &view);
    const char *arrow = view.is_inverted ? glyph(" ‹ ", " < ") : glyph(" › ", " > ");
    const int columns = print_heading(&view, &layout);
    const int widest = widest_row(profile, &layout, arrow) + 2;
    const int bar_columns = MIN(BAR_COLUMNS, columns - widest);
    bool *goes_on = allocate(layout.rows.count, sizeof *goes_on);

    FOR_EACH (row, &layout.rows) {
        const struct call *call = row->call;
        const double fraction = percent_of(call->total.value, view.whole.value) / 100;
        goes_on[row->depth] = !row->is_last;
        print_share(call->total, view.whole);
        if (!view.is_inverted)
            print_percent(call->self.value, view.whole.value);
        print_waiting(call->total, view.whole);
        fputs("  ", stdout);
        int used = print_branches(row, goes_on, columns);
        used += print_call(profile, row, arrow, columns - used);
        if (bar_columns >= BAR_COLUMNS / 2 && fraction * bar_columns >= 0.5) {
            printf("%*s", widest - used, "");
            print_bar(fraction, bar_columns);
        }
        putchar('\n');
    }
    free(goes_on);
    array_free(&layout.rows);
}
