#include "views/report.h"

#include <string.h>
#include <sys/param.h>

#include "model/summary.h"
#include "views/flat.h"
#include "views/groups.h"
#include "views/header.h"
#include "views/hot_spots.h"
#include "views/terminal.h"
#include "views/tree.h"

/* The overview fits the terminal, unless that would leave it too little to say. */
enum { ROWS_AROUND_OVERVIEW = 9, FEWEST_OVERVIEW_ROWS = 15, MOST_HOTTEST_ROWS = 10 };
enum { TIME_COLUMNS = 9, GROUP_NAME_COLUMNS = 40 };

static const double OVERVIEW_LEAST_PERCENT = 0.5;

static void print_view(const struct profile *profile, const struct report *report,
                       struct tallies tallies, struct amount whole)
{
    static const char *const titles[] = {[VIEW_OVERVIEW] = "call tree",
                                         [VIEW_TREE] = "call tree",
                                         [VIEW_CALLERS] = "callers",
                                         [VIEW_CALLEES] = "callees"};
    const int rows = MAX(terminal()->rows - ROWS_AROUND_OVERVIEW, FEWEST_OVERVIEW_ROWS);
    const int hottest_rows = MIN(rows / 3, MOST_HOTTEST_ROWS);
    struct tree_view view = {.title = titles[report->view],
                             .whole = whole,
                             .least_percent = MAX(report->least_percent, 0),
                             .always_folds =
                                 report->view == VIEW_OVERVIEW && report->least_percent >= 0,
                             .shows_self = report->view != VIEW_CALLERS};

    if (report->view == VIEW_FLAT) {
        print_flat(profile, tallies, whole, view.least_percent);
        return;
    }
    if (report->view == VIEW_OVERVIEW && report->least_percent < 0) {
        view.least_percent = OVERVIEW_LEAST_PERCENT;
        view.most_rows = rows - hottest_rows;
    }
    struct tree_shape shape = report_tree_shape(report);
    shape.least_ns = report->by ? 0 : whole.ns * view.least_percent / 100;
    call_tree tree = call_tree_of(profile, tallies, shape);
    print_tree(profile, &tree, view);
    table_free(&tree);
    if (report->view == VIEW_OVERVIEW) {
        putchar('\n');
        print_hottest(profile, tallies, whole, view.least_percent, hottest_rows);
    }
}

static bool is_by(const struct report *report, const char *way)
{
    return strcmp(report->by, way) == 0;
}

static struct phrase group_title(const struct report *report, const struct group *group)
{
    if (is_by(report, "line"))
        return phrase_of(group->number ? "%s:%u" : "%s", text_base_name(group->name),
                         group->number);
    return phrase_of(group->number ? "%s (%u)" : "%s", group->name, group->number);
}

/* What is most worth knowing of a group, in the rest of its row. */
static void print_group_detail(const struct profile *profile, const struct report *report,
                               const struct group *group, int columns)
{
    if (is_by(report, "process")) {
        const struct process *process = &profile->processes.items[group->owner];
        columns -= print_styled(STYLE_PLAIN, summary_ending(process).text, columns);
        if (*process->command && columns > TIME_COLUMNS) {
            fputs("  ", stdout);
            print_styled(STYLE_FAINT, process->command, columns - 2);
        }
        return;
    }
    hot_spots spots = hot_spots_of(profile, group_tallies(group));
    if (is_by(report, "line"))
        print_function(&profile->functions.items[group->owner], columns);
    else if (spots.count > 0 && print_hot_spot(profile, spots.items, columns - 7) > 0)
        print_styled(
            STYLE_FAINT,
            phrase_of(" (%.0f%%)", percent_of(spots.items->amount.ns, group->amount.ns)).text,
            ANY_WIDTH);
    table_free(&spots);
}

static void print_group_table(const struct profile *profile, const struct report *report,
                              const group_table *groups)
{
    const struct phrase figures =
        phrase_of("%-*s%s%*s  ", SHARE_COLUMNS, "  share", waiting_heading(profile->total),
                  TIME_COLUMNS, profile->has_bare_counts ? "samples" : "time");
    const int columns = terminal()->columns - print_styled(STYLE_BOLD, figures.text, ANY_WIDTH);
    const char *detail = is_by(report, "process") ? "ended"
                         : is_by(report, "line")  ? "function"
                                                  : "hottest function";
    int widest = text_width(report->by);

    FOR_EACH (group, groups)
        widest = MAX(widest, text_width(group_title(report, group).text));
    widest = MIN(widest, MIN(columns - 2, MAX(GROUP_NAME_COLUMNS, columns / 2)));

    printf("%*s", widest + 2 - print_styled(STYLE_BOLD, report->by, widest), "");
    print_styled(STYLE_BOLD, detail, columns - widest - 2);
    putchar('\n');
    FOR_EACH (group, groups) {
        print_share(group->amount, profile->total);
        print_waiting(group->amount, profile->total);
        printf("%*s  ", TIME_COLUMNS, in_profile_units(profile, group->amount.ns).text);
        const int used = print_styled(STYLE_PLAIN, group_title(report, group).text, widest);
        printf("%*s", widest + 2 - used, "");
        print_group_detail(profile, report, group, columns - widest - 2);
        putchar('\n');
    }
}

static void print_groups(const struct profile *profile, const struct report *report)
{
    group_table groups = groups_of(profile, report->by);
    group_table shown = groups;

    while (shown.count > 0 && percent_of(shown.items[shown.count - 1].amount.ns,
                                         profile->total.ns) < report->least_percent)
        shown.count--;
    print_group_table(profile, report, &shown);
    FOR_EACH (group, &shown) {
        if (report->view == VIEW_OVERVIEW || group->tallies.count == 0)
            continue;
        const struct phrase title =
            phrase_of("%s: shares of its %s", group_title(report, group).text,
                      in_profile_units(profile, group->amount.ns).text);
        putchar('\n');
        print_styled(STYLE_BOLD, title.text, terminal()->columns);
        putchar('\n');
        print_view(profile, report, group_tallies(group), group->amount);
    }
    groups_free(&groups);
}

void print_report(const struct profile *profile, const struct report *report)
{
    print_header(profile);
    if (profile->total.samples == 0 && !(report->by && is_by(report, "process")))
        return;
    putchar('\n');
    if (report->by)
        print_groups(profile, report);
    else
        print_view(profile, report, all_tallies(profile), profile->total);
}
