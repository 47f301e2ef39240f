#include "commands/gates.h"

#include "base/message.h"
#include "base/text.h"
#include "commands/command.h"
#include "model/function_name.h"

static int cannot_judge(const struct diff *diff, const char *gate)
{
    const struct blind_spot *spot = diff->pairing.blind_spots.items;

    FOR_EACH (other, &diff->pairing.blind_spots) {
        if (other->module->has_lost_names && !spot->module->has_lost_names)
            spot = other;
    }
    complain("%s cannot be judged: it depends on names in %s, which the %s side lacks. Point "
             "--symbols at a folder that holds that build, unstripped",
             gate, spot->module->path, side_name(spot->side));
    return STATUS_FAILED;
}

int gate_on_shares(const struct diff *diff, double most_points)
{
    const struct function *culprit = NULL;
    struct shift worst = {.after = most_points};
    bool may_hide_growth = false;

    FOR_EACH (change, &diff->pairing.rows) {
        may_hide_growth |=
            change->is_unmatched && change->shares[MEASURE_TOTAL].after > most_points;
        for (const struct shift *shift = change->shares; shift < change->shares + MEASURES;
             shift++) {
            if (shift_is_real(*shift) && shift_change(*shift) > shift_change(worst)) {
                culprit = change->function;
                worst = *shift;
            }
        }
    }
    if (!culprit && may_hide_growth && diff->pairing.blind_spots.count > 0)
        return cannot_judge(diff, "--fail-above");
    if (!culprit)
        return STATUS_DONE;
    complain("%s grew from %.1f%% to %.1f%%, by more than --fail-above %g",
             function_short_name(culprit).text, worst.before, worst.after, most_points);
    return STATUS_TRIPPED;
}

int gate_on_time(const struct diff *diff, double most_percent, bool needs_lost_names)
{
    double percent;

    if (needs_lost_names)
        return cannot_judge(diff, "--fail-slower");
    if (diff->time_obstacle) {
        complain("--fail-slower cannot be judged: %s", diff->time_obstacle);
        return STATUS_FAILED;
    }
    if (diff_verdict(diff, &percent) == VERDICT_NONE || percent <= most_percent)
        return STATUS_DONE;
    complain("the time grew %s, by more than --fail-slower %g",
             isinf(percent) ? "from nothing" : phrase_of("by %.1f%%", percent).text, most_percent);
    return STATUS_TRIPPED;
}
