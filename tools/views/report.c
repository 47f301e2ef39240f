#include "views/report.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/summary.h"
#include "model/own_code.h"
#include "views/flat.h"
#include "views/groups.h"
#include "views/header.h"
#include "views/hot_spots.h"
#include "views/idle.h"
#include "views/sites.h"
#include "views/terminal.h"
#include "views/tree.h"

/* A view fits the terminal, unless that would leave it too little to say. */
enum { ROWS_AROUND_VIEW = 6, FEWEST_ROWS = 12, MOST_HOTTEST_ROWS = 10 };
enum { TIME_COLUMNS = 9, GROUP_NAME_COLUMNS = 40 };

static const double OVERVIEW_LEAST_PERCENT = 0.5;

/* With fewer, a share's margin can pass ten points. */
enum { ENOUGH_SAMPLES = 100 };

/* A few large blocks are certain, and need no more samples. */
enum { FINE_HEAP_PERIOD = 16 << 10, COARSE_PERCENT = 5 };

/* Returns the rows that it printed. */
static int print_if_too_few(const struct profile *profile, double samples)
{
    const int columns = terminal()->columns;
    const bool is_coarse_heap =
        profile_is_of_heap(profile) && profile->recording.heap_period > FINE_HEAP_PERIOD &&
        amount_margin(profile->totals.all, profile->totals.all) > COARSE_PERCENT;

    if (samples >= ENOUGH_SAMPLES || (profile_is_of_events(profile) && !is_coarse_heap) ||
        (!metric_is_time(&profile->metric) && profile->metric.period == 0))
        return 0;
    const struct phrase fact =
        phrase_of("Too few samples for a tree to mean much: %s.", in_digits(samples).text);
    const char *advice = is_coarse_heap ? " Record with --heap=16k."
                         : summary_may_sample_faster(profile)
                             ? " Record longer, or lower --interval."
                             : " Record longer.";
    const int used = print_styled(STYLE_BOLD, fact.text, columns);
    if ((is_coarse_heap || metric_is_clock(&profile->metric)) && summary_off_cpu_ns(profile) == 0 &&
        used + text_width(advice) <= columns)
        fputs(advice, stdout);
    putchar('\n');
    return 1;
}

/* The overview and --callers fit in `rows`, unless the user has set the threshold. */
static void print_calls(const struct profile *profile, const struct report *report,
                        struct tallies tallies, struct amount whole, int rows)
{
    static const char *const titles[] = {[VIEW_OVERVIEW] = "call tree",
                                         [VIEW_TREE] = "call tree",
                                         [VIEW_CALLERS] = "callers",
                                         [VIEW_CALLEES] = "callees"};
    const bool is_fitted = report->least_percent < 0 &&
                           (report->view == VIEW_OVERVIEW || report->view == VIEW_CALLERS);
    const bool *libraries = is_fitted || report->view == VIEW_OVERVIEW ? report->libraries : NULL;
    struct tree_shape shape = report_tree_shape(report);
    struct tree_view view = {.title = titles[report->view],
                             .whole = whole,
                             .least = whole.value * MAX(report->least_percent, 0) / 100,
                             .libraries = libraries,
                             .is_inverted = shape.is_inverted};

    if (is_fitted && report->view == VIEW_OVERVIEW)
        view.least = whole.value * OVERVIEW_LEAST_PERCENT / 100;
    shape.libraries = libraries;
    shape.least = report->by ? 0 : view.least;
    call_tree tree = call_tree_of(profile, tallies, shape);
    rows -= print_if_too_few(profile, shape.roots ? tree.items[0].total.samples : whole.samples);
    view.most_rows = is_fitted ? rows : 0;
    print_tree(profile, &tree, view);
    table_free(&tree);
}

static void print_view(const struct profile *profile, const struct report *report,
                       struct tallies tallies, struct amount whole, int header_rows)
{
    const int rows = MAX(terminal()->rows - header_rows - ROWS_AROUND_VIEW, FEWEST_ROWS);
    const int hottest_rows = MIN(rows * 3 / 10, MOST_HOTTEST_ROWS);
    const double least_percent =
        report->least_percent < 0 ? OVERVIEW_LEAST_PERCENT : report->least_percent;

    if (report->view == VIEW_FLAT) {
        print_flat(profile, tallies, whole, MAX(report->least_percent, 0), report->ranking);
    } else if (report->view == VIEW_OVERVIEW) {
        print_calls(profile, report, tallies, whole, rows - hottest_rows);
        putchar('\n');
        (profile_is_of_events(profile) ? print_sites : print_hottest)(
            profile, tallies, whole, least_percent, hottest_rows, report->libraries);
    } else {
        print_calls(profile, report, tallies, whole, rows);
    }
}

static bool is_by(const struct report *report, const char *way)
{
    return strcmp(report->by, way) == 0;
}

static struct phrase group_title(const struct report *report, const struct group *group)
{
    if (group->pool_size > 0)
        return phrase_of("%s (%u threads)", group->name, group->pool_size);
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
    hot_spots spots = hot_spots_of(profile, group_tallies(group), report->libraries);
    if (is_by(report, "line"))
        print_function(&profile->functions.items[group->owner], columns);
    else if (spots.count > 0 && print_hot_spot(profile, spots.items, columns - 7) > 0)
        print_styled(
            STYLE_FAINT,
            phrase_of(" (%.0f%%)", percent_of(spots.items->amount.value, group->amount.value)).text,
            ANY_WIDTH);
    table_free(&spots);
}

static void print_group_table(const struct profile *profile, const struct report *report,
                              const group_table *groups)
{
    const struct phrase figures =
        phrase_of("%-*s%s%*s  ", SHARE_COLUMNS, "  share", waiting_heading(profile->totals.all),
                  TIME_COLUMNS, metric_heading(&profile->metric));
    const int columns = terminal()->columns - print_styled(STYLE_BOLD, figures.text, ANY_WIDTH);
    const char *detail = is_by(report, "process")         ? "ended"
                         : is_by(report, "line")          ? "function"
                         : !profile_is_of_events(profile) ? "hottest function"
                                                          : "top function";
    int widest = text_width(report->by);

    FOR_EACH (group, groups)
        widest = MAX(widest, text_width(group_title(report, group).text));
    widest = MIN(widest, MIN(columns - 2, MAX(GROUP_NAME_COLUMNS, columns / 2)));

    printf("%*s", widest + 2 - print_styled(STYLE_BOLD, report->by, widest), "");
    print_styled(STYLE_BOLD, detail, columns - widest - 2);
    putchar('\n');
    FOR_EACH (group, groups) {
        print_share(group->amount, profile->totals.all);
        print_waiting(group->amount, profile->totals.all);
        printf("%*s  ", TIME_COLUMNS, metric_format(&profile->metric, group->amount.value).text);
        const int used = print_styled(STYLE_PLAIN, group_title(report, group).text, widest);
        printf("%*s", widest + 2 - used, "");
        print_group_detail(profile, report, group, columns - widest - 2);
        putchar('\n');
    }
}

static void print_groups(const struct profile *profile, const struct report *report)
{
    group_table groups = groups_of(profile, report->by);
    if (is_by(report, "thread") && report->least_percent < 0)
        groups_join_pools(profile, &groups);
    group_table shown = groups;

    while (shown.count > 0 && percent_of(shown.items[shown.count - 1].amount.value,
                                         profile->totals.all.value) < report->least_percent)
        shown.count--;
    if (report->view == VIEW_OVERVIEW && report->ranking.most_rows > 0)
        shown.count = MIN(shown.count, (size_t)report->ranking.most_rows);
    print_group_table(profile, report, &shown);
    FOR_EACH (group, &shown) {
        if (report->view == VIEW_OVERVIEW || group->tallies.count == 0)
            continue;
        const struct phrase title =
            phrase_of("%s: shares of its %s", group_title(report, group).text,
                      metric_format(&profile->metric, group->amount.value).text);
        putchar('\n');
        print_styled(STYLE_BOLD, title.text, terminal()->columns);
        putchar('\n');
        print_view(profile, report, group_tallies(group), group->amount, 1);
    }
    groups_free(&groups);
}

static void print_whole(const struct profile *profile, const struct report *report, int header_rows)
{
    struct idle_split split =
        report->view == VIEW_OVERVIEW ? idle_split_of(profile) : (struct idle_split){0};

    if (split.idle.count > 0 && split.active.count > 0) {
        header_rows += print_idle(profile, &split, report->libraries);
        print_view(profile, report, (struct tallies){split.active.items, split.active.count},
                   split.active_amount, header_rows);
    } else {
        print_view(profile, report, all_tallies(profile), profile->totals.all, header_rows);
    }
    idle_split_free(&split);
}

void print_report(const struct profile *profile, const struct report *report)
{
    const int header_rows = print_header(profile) + side_value_rows(profile);
    const bool has_rows =
        profile->totals.all.samples > 0 || (report->by && is_by(report, "process"));
    const bool may_fold =
        report->view == VIEW_CALLERS || (report->view == VIEW_OVERVIEW && !report->by);
    bool *libraries =
        may_fold || profile->totals.all.waiting > 0 ? library_functions(profile) : NULL;
    struct report judged = *report;

    judged.libraries = libraries;
    if (has_rows)
        putchar('\n');
    if (has_rows && report->by)
        print_groups(profile, &judged);
    else if (has_rows)
        print_whole(profile, &judged, header_rows);
    if (report->view == VIEW_OVERVIEW && !report->by)
        print_side_values(profile, libraries);
    free(libraries);
}
