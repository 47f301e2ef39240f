#include "views/report.h"

#include <string.h>

#include "base/message.h"
#include "commands/options.h"
#include "commands/reading.h"
#include "model/function_name.h"
#include "model/waiting.h"
#include "views/groups.h"

static const struct option options[] = {
    {"tree", 0, NULL, "the full call tree"},
    {"flat", 0, NULL, "every function, by self time"},
    {"callers", 0, "FUNCTION", "the call paths that lead to a function"},
    {"callees", 0, "FUNCTION", "the call tree below a function"},
    {"by", 0, "WHAT", "thread, process, program, host, module, line, label:KEY"},
    {"min", 0, "PERCENT", "leave out rows with a smaller share"},
    {"top", 0, "COUNT", "only the first rows of --flat, or of --by"},
    {"sort", 0, "ORDER", "self (default) or total: the order of --flat"},
    {"json", 0, NULL, "print JSON, with full function names"},
    {0},
};

static const char *const view_options[] = {
    [VIEW_TREE] = "tree",
    [VIEW_FLAT] = "flat",
    [VIEW_CALLERS] = "callers",
    [VIEW_CALLEES] = "callees",
};

static bool choose_view(const struct arguments *arguments, enum report_view *chosen)
{
    for (enum report_view view = VIEW_TREE; view < LENGTH(view_options); view++) {
        if (!option_value(arguments, view_options[view]))
            continue;
        if (*chosen != VIEW_OVERVIEW)
            return complain("--%s and --%s are different views; choose one", view_options[*chosen],
                            view_options[view]);
        *chosen = view;
    }
    return true;
}

/* Either option asks for a list: of functions, unless --by makes one of its own. */
static bool choose_ranking(const struct arguments *arguments, struct report *report)
{
    const char *order = option_value(arguments, "sort");

    if (!order && !option_value(arguments, "top"))
        return true;
    if (order && strcmp(order, "self") != 0 && strcmp(order, "total") != 0)
        return complain("--sort takes self or total, not \"%s\"; to split the time, use --by "
                        "thread, process, program or module",
                        order);
    if (report->view != VIEW_OVERVIEW && report->view != VIEW_FLAT)
        return complain("--top and --sort are for lists. A tree is in order of total, and --min "
                        "PERCENT shortens it");
    if (order || !report->by)
        report->view = VIEW_FLAT;
    report->ranking.is_by_total = order && strcmp(order, "total") == 0;
    return option_count(arguments, "top", INT_MAX, &report->ranking.most_rows);
}

/* The function whose callers or callees are wanted, or NULL. */
static const char *subject_of(const struct arguments *arguments)
{
    const char *callers = option_value(arguments, "callers");

    return callers ? callers : option_value(arguments, "callees");
}

static int show(const struct profile *profile, const struct arguments *arguments,
                struct report report)
{
    bool *functions = NULL;
    bool is_found = true;

    if (subject_of(arguments)) {
        report.functions = functions = allocate(profile->functions.count, sizeof *functions);
        is_found = function_find(profile, subject_of(arguments), functions);
    }
    if (is_found)
        (option_value(arguments, "json") ? print_json_report : print_report)(profile, &report);
    free(functions);
    return is_found ? STATUS_DONE : STATUS_WRONG_USAGE;
}

static int run(const struct arguments *arguments)
{
    struct report report = {.by = option_value(arguments, "by"), .least_percent = -1};
    const struct grouping *grouping = report.by ? grouping_find(report.by) : NULL;
    struct profile profile;

    if ((report.by && !grouping) || !choose_view(arguments, &report.view) ||
        !choose_ranking(arguments, &report) ||
        !option_percent(arguments, "min", &report.least_percent))
        return STATUS_WRONG_USAGE;

    const bool is_overview = report.view == VIEW_OVERVIEW && !grouping;
    const unsigned sides = !is_overview                      ? 0
                           : option_value(arguments, "json") ? KEEP_ALL_VALUES
                                                             : KEEP_HEADLINES;
    int status = read_profiles_about(subject_of(arguments), &profile, arguments, 0,
                                     arguments->operands.count,
                                     grouping ? grouping->keep : KEEP_WAITERS | sides);
    if (status == STATUS_DONE && report.view == VIEW_OVERVIEW && !option_value(arguments, "json"))
        waiting_drop_internals(&profile);
    if (status == STATUS_DONE)
        status = show(&profile, arguments, report);
    profile_free(&profile);
    return status;
}

const struct command report_command = {
    .name = "report",
    .operands = "[PROFILE...]",
    .summary = "Show where the time went",
    .options = options,
    .reads_profiles = true,
    .run = run,
};
