#include "views/diff_words.h"

#include <stdarg.h>
#include <string.h>

#include "model/summary.h"
#include "views/terminal.h"

static const double NOTABLE_PERCENT = 3, NOTABLE_ELAPSED_PERCENT = 20;

enum { REMARK_BYTES = PATH_MAX + 512, MOST_BLIND_SPOTS = 4 };

struct remarks {
    text_array texts;
    struct arena *arena;
};

static struct phrase in_percent(double percent)
{
    return phrase_of("%.*f%%", fabs(percent) < 9.95, fabs(percent));
}

static struct phrase from_and_to(const struct diff *diff)
{
    const struct profile *profile = diff->after;

    return phrase_of("%s %s %s %s", in_profile_units(profile, diff->runs.whole.before).text,
                     glyph("→", "->"), in_profile_units(profile, diff->runs.whole.after).text,
                     profile->has_bare_counts ? "counts"
                     : profile->is_wall_clock ? "of thread time"
                                              : "of CPU");
}

struct phrase diff_headline(const struct diff *diff)
{
    const struct shift whole = diff->runs.whole;
    double percent;
    const enum verdict verdict = diff_verdict(diff, &percent);
    const char *way = percent > 0 ? "Slower" : "Faster";
    const struct phrase times = from_and_to(diff);
    const struct phrase margin =
        phrase_of("%s%s", glyph("±", "+-"), in_percent(percent_of(whole.noise, whole.before)).text);
    const struct phrase amount =
        isinf(percent) ? phrase_of("from nothing") : phrase_of("by %s", in_percent(percent).text);

    if (diff->time_obstacle)
        return phrase_of("No verdict on time: %s.", diff->time_obstacle);
    if (verdict == VERDICT_MEASURED && !shift_is_real(whole))
        return phrase_of("No clear change, in one run a side: %s.", times.text);
    if (verdict == VERDICT_MEASURED)
        return phrase_of("%s %s in one run a side, so not sure: %s.", way, amount.text, times.text);
    if (verdict == VERDICT_REAL)
        return phrase_of("%s %s%s%s (95%% sure): %s a run.", way, amount.text,
                         isinf(percent) ? "" : " ", isinf(percent) ? "" : margin.text, times.text);
    if (verdict == VERDICT_PROBABLE)
        return phrase_of("Probably %s, %s in the causes below: %s a run.",
                         percent > 0 ? "slower" : "faster", amount.text, times.text);
    if (isinf(percent))
        return phrase_of("No clear change: %s a run.", times.text);
    return phrase_of("No clear change (%c%s %s): %s a run.", percent < 0 ? '-' : '+',
                     in_percent(percent).text, margin.text, times.text);
}

__attribute__((format(printf, 2, 3))) static void remark(struct remarks *remarks,
                                                         const char *format, ...)
{
    char text[REMARK_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    array_push(&remarks->texts, arena_copy(remarks->arena, text, strlen(text)));
}

static void remark_on_names(struct remarks *remarks, const struct diff *diff)
{
    const size_t count = diff->pairing.blind_spots.count;

    for (size_t i = 0; i < count && i < MOST_BLIND_SPOTS; i++) {
        const struct blind_spot *spot = &diff->pairing.blind_spots.items[i];
        if (spot->module->has_lost_names)
            remark(
                remarks,
                "No verdict on the functions of %s: the %s side has lost their names. Point "
                "--symbols at a "
                "folder with that build, or record it again; `sampler pack` keeps names for good.",
                spot->module->path, side_name(spot->side));
        else
            remark(remarks,
                   "No verdict on the code with no symbols in %s (%s): the other side has another "
                   "build, with other addresses. Point --symbols at unstripped copies.",
                   spot->module->path, side_name(spot->side));
    }
    if (count > MOST_BLIND_SPOTS)
        remark(remarks, "The same goes for %zu more.", count - MOST_BLIND_SPOTS);
}

static void remark_on_drift(struct remarks *remarks, const struct diff *diff)
{
    const double drift = 100 * (diff->drift.factor - 1);
    const char *way = drift > 0 ? "more" : "less";
    double percent;
    const enum verdict verdict = diff_verdict(diff, &percent);

    if (verdict == VERDICT_MEASURED)
        remark(
            remarks,
            "With one run a side, the machine's drift cannot be told from a uniform change. Each "
            "function is judged against the rest, which took %s %s time. `sampler compare` runs "
            "both several times, and can tell.",
            in_percent(drift).text, way);
    else if (verdict == VERDICT_PROBABLE)
        remark(
            remarks,
            "The runs differ too much for their times alone to show it (%+.1f%% %s%.1f%%), so that "
            "is with the rest of the program as the measure. More runs would settle it.",
            shift_percent(diff->runs.whole), glyph("±", "+-"),
            percent_of(diff->runs.whole.noise, diff->runs.whole.before));
    else if (verdict == VERDICT_REAL && fabs(drift) >= NOTABLE_PERCENT && !diff->runs.were_in_turn)
        remark(remarks,
               "Most functions took %s %s time, which may be the machine's drift between the two "
               "series. `sampler compare` records them in turn.",
               in_percent(drift).text, way);
}

static void remark_on_other_times(struct remarks *remarks, const struct diff *diff)
{
    const struct shift elapsed = diff->runs.elapsed, unsampled = diff->runs.unsampled;

    if (unsampled.before + unsampled.after > 0)
        remark(remarks,
               "That includes CPU time in no sample, and so in no row: %s before, %s after.",
               in_time_units(unsampled.before).text, in_time_units(unsampled.after).text);
    if (elapsed.before * elapsed.after > 0 && !diff->after->is_filtered && shift_is_real(elapsed) &&
        fabs(shift_percent(elapsed)) > NOTABLE_ELAPSED_PERCENT &&
        fabs(shift_percent(elapsed) - shift_percent(diff->runs.whole)) > NOTABLE_ELAPSED_PERCENT)
        remark(remarks, "Elapsed time %s by %s, which is not what the verdict is about. %s",
               shift_change(elapsed) > 0 ? "grew" : "fell", in_percent(shift_percent(elapsed)).text,
               diff->after->is_wall_clock ? "That adds up all threads; --thread picks one."
                                          : "`--clock wall` counts waiting too.");
    if (diff->after->has_bare_counts)
        remark(remarks,
               "The files have counts and no times, so both are taken to be sampled at one rate.");
}

static bool is_stretch_of_a_service(const struct process *process)
{
    return process->state == PROCESS_RUNNING ||
           (process->state == PROCESS_ENDED &&
            (process->ending.how == ENDED_BY_ROTATION || process->ending.how == ENDED_BY_LEAVING));
}

static void remark_on_runs(struct remarks *remarks, const struct diff *diff)
{
    const struct process *before = summary_main_process(diff->before),
                         *after = summary_main_process(diff->after);

    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct run_side *runs = &diff->runs.sides[side];
        if (runs->outliers > 0)
            remark(remarks,
                   "The times leave out %d of the %d runs %s, as far slower than the others.",
                   runs->outliers, runs->outliers + runs->count, side_name(side));
    }
    if (is_stretch_of_a_service(before) || is_stretch_of_a_service(after))
        remark(remarks, "A side is only part of a run, so its time depends on how long it was "
                        "watched; --shares does not.");
    else if (process_is_dead(before) && process_is_dead(after) &&
             (before->ending.how != after->ending.how || before->ending.code != after->ending.code))
        remark(remarks,
               "They may not have done the same work: before ended with %s, after with %s.",
               summary_ending(before).text, summary_ending(after).text);
}

text_array diff_remarks(const struct diff *diff, struct arena *arena)
{
    struct remarks remarks = {.arena = arena};

    remark_on_names(&remarks, diff);
    if (!diff->time_obstacle) {
        remark_on_drift(&remarks, diff);
        remark_on_other_times(&remarks, diff);
        remark_on_runs(&remarks, diff);
    }
    return remarks.texts;
}
