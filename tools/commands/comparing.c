#include "commands/comparing.h"

#include <string.h>

#include "base/message.h"
#include "commands/gates.h"
#include "commands/options.h"
#include "commands/page_output.h"
#include "commands/reading.h"
#include "model/function_name.h"
#include "model/shown_names.h"
#include "views/diff.h"

static const double USUAL_LEAST_PERCENT = 0.5, MOST_GROWTH_PERCENT = 100000;

const struct option comparing_options[] = {
    {"fail-slower", 0, "PERCENT", "exit with 3 on a significant slowdown of more than this"},
    {"on", 0, "WHAT", "judge only this time: cpu or elapsed"},
    {"shares", 0, NULL, "compare each function's share, not its time"},
    {"fail-above", 0, "POINTS", "exit with 3 if a share grew significantly, by more than this"},
    {"min", 0, "POINTS", "leave out smaller changes (default 0.5% of a run)"},
    {"json", 0, NULL, "print JSON, with full function names"},
    {"html", 0, NULL, "write an HTML report with a differential flame graph"},
    {"source", 0, "DIR", "with --html: also look here for source files"},
    {"no-source", 0, NULL, "leave source code out of the HTML report"},
    {0},
};

struct sides {
    struct profile profiles[SIDES];
    bool lacks_focus[SIDES]; /* a function of --focus is not in it */
};

static bool parse_ground(const char *text, enum ground *ground)
{
    if (text && strcmp(text, "cpu") == 0)
        *ground = ON_CPU;
    else if (text && strcmp(text, "elapsed") == 0)
        *ground = ON_ELAPSED;
    return !text || *ground != ON_ALL || complain("--on takes cpu or elapsed, not \"%s\"", text);
}

bool diff_request_parse(struct diff_request *request, const struct arguments *arguments)
{
    const bool is_by_share =
        option_value(arguments, "shares") || option_value(arguments, "fail-above");

    *request = (struct diff_request){
        .titles = {arguments->operands.items[BEFORE], arguments->operands.items[AFTER]},
        .quantity = is_by_share ? BY_SHARE : BY_TIME,
        .options.ignores_failure = option_value(arguments, "ignore-failure") != NULL,
        .options.has_gate = option_value(arguments, "fail-slower") != NULL,
        .least_percent = USUAL_LEAST_PERCENT,
        .most_points = INFINITY};
    if (option_value(arguments, "html") && option_value(arguments, "json"))
        return complain("--html and --json are different formats; choose one");
    return parse_ground(option_value(arguments, "on"), &request->options.ground) &&
           option_percent(arguments, "fail-above", &request->most_points) &&
           option_percent_up_to(arguments, "fail-slower", MOST_GROWTH_PERCENT,
                                &request->options.gate_percent) &&
           option_percent(arguments, "min", &request->least_percent);
}

/* A function that only one side has is no mistake: it takes no time on the other. */
static int read_sides(struct sides *sides, const struct arguments *arguments)
{
    for (enum side side = BEFORE; side < SIDES; side++) {
        struct profile *profile = &sides->profiles[side];
        const int status =
            read_some_profiles(profile, arguments, side, 1, KEEP_SLICES | KEEP_WAITERS);
        sides->lacks_focus[side] =
            status == STATUS_WRONG_USAGE && profile->recording.file_count > 0;
        if (status != STATUS_DONE && !sides->lacks_focus[side])
            return status;
    }
    if (!sides->lacks_focus[BEFORE] || !sides->lacks_focus[AFTER])
        return STATUS_DONE;
    for (enum side side = BEFORE; side < SIDES; side++) {
        FOR_EACH (module, &sides->profiles[side].modules) {
            if (module->has_lost_names)
                return STATUS_FAILED;
        }
    }
    return STATUS_WRONG_USAGE;
}

/* A whole run that only waits has no samples, and still has an elapsed time. */
static bool has_enough(const struct diff *diff, const struct sides *sides,
                       const struct diff_request *request, const struct arguments *arguments)
{
    const bool needs_shares = request->quantity == BY_SHARE || option_value(arguments, "html");

    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct profile *profile = &sides->profiles[side];
        const bool may_be_empty = profile->totals.is_filtered
                                      ? sides->lacks_focus[side] && profile->totals.unfiltered > 0
                                      : diff->likeness.is_complete || diff_obstacle(diff);
        /* That nothing leaks or waits is a result. */
        if (profile_is_of_events(profile) && request->quantity != BY_SHARE)
            continue;
        if (profile->totals.all.value == 0 && (needs_shares || !may_be_empty))
            return complain("%s has no samples to compare", request->titles[side]);
    }
    return true;
}

static bool focus_is_unmatched(const struct diff *diff, enum side side, const text_array *focus)
{
    const struct profile *profile = diff->pairing.profiles[side];
    bool *flags = allocate(profile->functions.count, sizeof *flags), is_unmatched = false;

    FOR_EACH (name, focus)
        function_find(profile, *name, flags);
    for (size_t id = 0; id < profile->functions.count; id++)
        is_unmatched |=
            flags[id] &&
            diff->pairing.rows.items[diff->pairing.row_of_function[side][id]].is_unmatched;
    free(flags);
    return is_unmatched;
}

static bool filters_need_lost_names(const struct diff *diff, const struct sides *sides,
                                    const struct arguments *arguments)
{
    text_array focus = option_values(arguments, "focus");
    bool needs = false;

    FOR_EACH (spot, &diff->pairing.blind_spots)
        needs |= spot->module->has_lost_names &&
                 (option_value(arguments, "ignore") || sides->lacks_focus[spot->side]);
    for (enum side side = BEFORE; side < SIDES && diff->pairing.blind_spots.count > 0; side++)
        needs |= !sides->lacks_focus[side] && focus_is_unmatched(diff, side, &focus);
    array_free(&focus);
    return needs;
}

static bool show(const struct diff *diff, const struct diff_request *request,
                 const struct arguments *arguments)
{
    if (option_value(arguments, "html"))
        return output_page(arguments, (struct page){.diff = diff, .quantity = request->quantity});
    if (option_value(arguments, "json"))
        print_json_diff(diff, request->quantity);
    else
        print_diff(diff, request->quantity, fmin(request->least_percent, request->most_points));
    return true;
}

static int pass_gates(const struct diff *diff, const struct diff_request *request,
                      bool needs_lost_names)
{
    fflush(stdout);
    const int on_shares =
        isinf(request->most_points) ? STATUS_DONE : gate_on_shares(diff, request->most_points);
    const int on_time = request->options.has_gate
                            ? gate_on_time(diff, request->options.gate_percent, needs_lost_names)
                            : STATUS_DONE;

    return on_shares == STATUS_TRIPPED || on_time == STATUS_DONE ? on_shares : on_time;
}

int diff_request_answer(const struct diff_request *request, const struct arguments *arguments)
{
    struct sides sides = {0};
    int status = read_sides(&sides, arguments);

    if (status == STATUS_DONE) {
        struct diff diff =
            diff_of(&sides.profiles[BEFORE], &sides.profiles[AFTER], request->options);
        const bool needs_lost_names = filters_need_lost_names(&diff, &sides, arguments);
        shown_names_share(&sides.profiles[BEFORE], &sides.profiles[AFTER],
                          diff.pairing.row_of_function);
        for (enum side side = BEFORE; side < SIDES; side++) {
            diff.titles[side] = request->titles[side];
            if (sides.lacks_focus[side] && !needs_lost_names)
                complain("that is on the %s side, where it counts as zero", side_name(side));
        }
        if (needs_lost_names)
            diff_obstruct(&diff, "the filters need symbols that one side lacks");
        status = has_enough(&diff, &sides, request, arguments) && show(&diff, request, arguments)
                     ? pass_gates(&diff, request, needs_lost_names)
                     : STATUS_FAILED;
        diff_free(&diff);
    }
    profile_free(&sides.profiles[BEFORE]);
    profile_free(&sides.profiles[AFTER]);
    return status;
}
