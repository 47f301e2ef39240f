#include "commands/gates.h"

#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "commands/command.h"
#include "model/function_name.h"
#include "symbols/elf/elf_file.h"
#include "views/diff_words.h"

static int cannot_judge(const char *gate, const char *obstacle)
{
    complain("%s cannot be judged: %s", gate, obstacle);
    return STATUS_FAILED;
}

static int lacks_names(const struct diff *diff, const char *gate)
{
    const struct blind_spot *spot = diff->pairing.blind_spots.items;

    if (diff->pairing.blind_spots.count == 0)
        return cannot_judge(gate, "one side cannot tell apart several functions that share a name");
    FOR_EACH (other, &diff->pairing.blind_spots) {
        if (other->module->has_lost_names && !spot->module->has_lost_names)
            spot = other;
    }
    complain("%s cannot be judged: it depends on symbols of %s, which the %s side lacks. Point "
             "--symbols at a folder that holds that build, unstripped",
             gate, spot->module->path, side_name(spot->side));
    return STATUS_FAILED;
}

int gate_on_shares(const struct diff *diff, double most_points)
{
    const struct function *culprit = NULL;
    struct shift worst = {.after = most_points};
    bool may_hide_growth = false;

    if (!diff->likeness.has_like_shares)
        return cannot_judge("--fail-above", diff_obstacle(diff));
    FOR_EACH (change, &diff->pairing.rows) {
        may_hide_growth |= change->is_unmatched &&
                           strcmp(change->function->module, VDSO_PATH) != 0 &&
                           change->shares[MEASURE_TOTAL].after > most_points;
        for (const struct shift *shift = change->shares; shift < change->shares + MEASURES;
             shift++) {
            if (shift_is_real(*shift) && shift_change(*shift) > shift_change(worst)) {
                culprit = change->function;
                worst = *shift;
            }
        }
    }
    if (!culprit && may_hide_growth)
        return lacks_names(diff, "--fail-above");
    if (!culprit)
        return STATUS_DONE;
    complain("%s grew from %.1f%% to %.1f%%, by more than --fail-above %g", culprit->shown_name,
             worst.before, worst.after, most_points);
    return STATUS_TRIPPED;
}

/* Of two figures that grew, the one that grew more. One that leads by falling excuses the other. */
static struct verdict worst_of(const struct diff *diff)
{
    const struct verdict first = diff->verdict, second = diff->second;

    return first.direction >= 0 && second.direction > 0 && second.percent > first.percent ? second
                                                                                          : first;
}

int gate_on_time(const struct diff *diff, double most_percent, bool needs_lost_names)
{
    const struct verdict worst = worst_of(diff);
    const char *figure =
        worst.figure == FIGURE_ELAPSED ? "elapsed time" : metric_noun(&diff->after->metric);
    const struct phrase growth =
        isinf(worst.percent) ? phrase_of("from nothing") : phrase_of("by %.1f%%", worst.percent);

    if (needs_lost_names)
        return lacks_names(diff, "--fail-slower");
    if (diff_obstacle(diff))
        return cannot_judge("--fail-slower", diff_obstacle(diff));
    if (worst.percent > most_percent && worst.certainty != VERDICT_NONE &&
        (worst.direction > 0 || diff->second.figure == worst.figure)) {
        complain("the %s grew %s, by more than --fail-slower %g", figure, growth.text,
                 most_percent);
        return STATUS_TRIPPED;
    }
    if (diff->runs.spike.mean_percent > most_percent && diff->verdict.direction >= 0) {
        struct arena arena = {0};
        cannot_judge("--fail-slower", diff_spike_words(diff, &arena));
        arena_free(&arena);
        return STATUS_FAILED;
    }
    if (worst.percent > most_percent)
        complain("the %s grew %s, but that is within the noise; more runs would settle it", figure,
                 growth.text);
    return STATUS_DONE;
}
