#include "views/diff.h"

#include <math.h>
#include <stdio.h>

#include "base/message.h"
#include "commands/options.h"
#include "commands/page_output.h"
#include "commands/reading.h"
#include "model/function_name.h"

static const double USUAL_LEAST_POINTS = 0.5;

static const struct option options[] = {
    {"fail-above", 0, "POINTS", "exit with 3 if a share really grew by more than this"},
    {"min", 0, "POINTS", "leave out smaller changes (default 0.5)"},
    {"json", 0, NULL, "for programs to read, with whole names"},
    {"html", 0, NULL, "a page with a red and blue flame graph"},
    {"output", 'o', "FILE", "write that page here (on a terminal: sampler-diff.html)"},
    {0},
};

static int read_side(struct profile *profile, const struct arguments *arguments, size_t operand)
{
    const int status = read_some_profiles(profile, arguments, operand, 1, KEEP_SLICES);

    if (status != STATUS_DONE || profile->total.ns > 0)
        return status;
    complain("%s has no samples to compare", arguments->operands.items[operand]);
    return STATUS_FAILED;
}

/* Complains of the largest real growth, if it is over the limit. */
static bool passes_gate(const change_array *changes, double limit)
{
    const struct function *culprit = NULL;
    struct shift worst = {.after = limit};

    FOR_EACH (change, changes) {
        for (const struct shift *shift = change->shifts; shift < change->shifts + MEASURES;
             shift++) {
            if (shift_is_real(*shift) && shift_points(*shift) > shift_points(worst)) {
                culprit = change->function;
                worst = *shift;
            }
        }
    }
    fflush(stdout);
    return !culprit ||
           complain("%s grew from %.1f%% to %.1f%%, by more than --fail-above %g",
                    function_short_name(culprit).text, worst.before, worst.after, limit);
}

static bool chooses_one_form(const struct arguments *arguments)
{
    if (option_value(arguments, "html"))
        return !option_value(arguments, "json") ||
               complain("--html and --json are different forms; choose one");
    return !option_value(arguments, "output") || complain("-o names the page of --html");
}

static bool show(struct diff *diff, const struct arguments *arguments, double least_points)
{
    if (option_value(arguments, "html"))
        return output_page(option_value(arguments, "output"), &(struct page){.diff = diff});
    if (option_value(arguments, "json"))
        print_json_diff(diff);
    else
        print_diff(diff, least_points);
    return true;
}

static int run(const struct arguments *arguments)
{
    double limit = INFINITY, least_points = USUAL_LEAST_POINTS;
    struct profile before, after = {0};

    if (arguments->operands.count != 2) {
        complain("diff takes two profiles, BEFORE and AFTER; each may be a folder of runs");
        return STATUS_WRONG_USAGE;
    }
    if (!chooses_one_form(arguments) || !option_percent(arguments, "fail-above", &limit) ||
        !option_percent(arguments, "min", &least_points))
        return STATUS_WRONG_USAGE;

    int status = read_side(&before, arguments, 0);
    if (status == STATUS_DONE)
        status = read_side(&after, arguments, 1);
    if (status == STATUS_DONE) {
        struct diff diff = {&before, &after, compare_profiles(&before, &after)};
        if (!show(&diff, arguments, fmin(least_points, limit)))
            status = STATUS_FAILED;
        else if (!passes_gate(&diff.changes, limit))
            status = STATUS_TRIPPED;
        array_free(&diff.changes);
    }
    profile_free(&before);
    profile_free(&after);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "BEFORE AFTER",
    .summary = "Show what changed between two profiles, and whether it is more than noise",
    .options = options,
    .reads_profiles = true,
    .run = run,
};
