#include "views/diff_words.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "analysis/summary.h"
#include "compare/waits.h"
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

__attribute__((format(printf, 2, 3))) static const char *sentence(struct arena *arena,
                                                                  const char *format, ...)
{
    char text[REMARK_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return arena_copy(arena, text, strlen(text));
}

#define remark(remarks, ...) array_push(&(remarks)->texts, sentence((remarks)->arena, __VA_ARGS__))

static struct phrase from_and_to(const struct profile *profile, struct shift shift)
{
    return phrase_of("%s %s %s", metric_format(&profile->metric, shift.before).text,
                     glyph("→", "->"), metric_format(&profile->metric, shift.after).text);
}

static struct phrase figure_in_words(const struct diff *diff, enum figure figure)
{
    return phrase_of("%s %s", from_and_to(diff->after, diff->runs.figures[figure]).text,
                     figure == FIGURE_ELAPSED ? "elapsed"
                     : figure == FIGURE_CPU   ? "of CPU"
                                              : metric_suffix(&diff->after->metric).text);
}

/* ", but 1.00 s → 2.00 s of CPU" */
static struct phrase second_in_words(const struct diff *diff)
{
    if (diff->second.figure == diff->verdict.figure)
        return (struct phrase){""};
    return phrase_of(", %s %s",
                     diff->second.direction * diff->verdict.direction < 0 ? "but" : "and",
                     figure_in_words(diff, diff->second.figure).text);
}

const char *diff_spike_words(const struct diff *diff, struct arena *arena)
{
    return sentence(arena,
                    "%s took %.1f times as long as the other runs, and only more runs can tell "
                    "whether the program or the machine did that",
                    diff->runs.spike.source, diff->runs.spike.factor);
}

static bool spike_is_headline(const struct diff *diff)
{
    return diff->runs.spike.source && diff->verdict.direction == 0;
}

const char *diff_headline(const struct diff *diff, struct arena *arena)
{
    const struct verdict verdict = diff->verdict;
    const struct shift whole = diff->runs.figures[verdict.figure];
    const bool is_new = isinf(verdict.percent), is_lone = verdict.certainty == VERDICT_MEASURED;
    const char *way = diff->after->metric.kind != METRIC_OTHER
                          ? (verdict.direction > 0 ? "Slower" : "Faster")
                          : (verdict.direction > 0 ? "More" : "Less");
    const char *times = sentence(arena, "%s%s%s", figure_in_words(diff, verdict.figure).text,
                                 is_lone ? "" : " a run", second_in_words(diff).text);
    const struct phrase margin = phrase_of(" %s%s", glyph("±", "+-"),
                                           in_percent(percent_of(whole.noise, whole.before)).text);
    const struct phrase amount =
        is_new ? phrase_of("from nothing") : phrase_of("by %s", in_percent(verdict.percent).text);

    if (diff_obstacle(diff) || spike_is_headline(diff))
        return sentence(arena, "No verdict on %s: %s.", metric_noun(&diff->after->metric),
                        diff_obstacle(diff) ? diff_obstacle(diff) : diff_spike_words(diff, arena));
    if (is_lone && verdict.direction == 0)
        return sentence(arena, "No clear change, in one run a side: %s.", times);
    if (is_lone)
        return sentence(arena, "%s %s in one run a side, so not sure: %s.", way, amount.text,
                        times);
    if (verdict.certainty == VERDICT_REAL)
        return sentence(arena, "%s %s%s (95%% sure): %s.", way, amount.text,
                        is_new ? "" : margin.text, times);
    if (verdict.certainty == VERDICT_PROBABLE)
        return sentence(arena, "Probably %c%s, %s in the causes below: %s.", tolower(*way), way + 1,
                        amount.text, times);
    if (verdict.certainty == VERDICT_SUSPECT)
        return sentence(arena, "Probably %c%s %s (by the gate's one-sided test): %s.",
                        tolower(*way), way + 1, amount.text, times);
    if (is_new)
        return sentence(arena, "No clear change: %s.", times);
    return sentence(arena, "No clear change (%c%s%s): %s.", verdict.percent < 0 ? '-' : '+',
                    in_percent(verdict.percent).text, margin.text, times);
}

static void remark_on_names(struct remarks *remarks, const struct diff *diff)
{
    const size_t count = diff->pairing.blind_spots.count;

    for (size_t i = 0; i < count && i < MOST_BLIND_SPOTS; i++) {
        const struct blind_spot *spot = &diff->pairing.blind_spots.items[i];
        if (spot->module->has_lost_names)
            remark(remarks,
                   "No verdict on the functions of %s: the %s side has lost their symbols. Point "
                   "--symbols at a folder with that build, or record it again; `sampler pack` "
                   "keeps symbols for good.",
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
    const enum certainty verdict = diff->verdict.certainty;
    const struct shift whole = diff->runs.figures[diff->verdict.figure];

    if (verdict == VERDICT_MEASURED)
        remark(
            remarks,
            "With one run a side, the machine's drift cannot be told from a uniform change. Each "
            "function is judged against the rest, which took %s %s time. `sampler compare` runs "
            "both several times, and can tell.",
            in_percent(drift).text, way);
    else if (verdict == VERDICT_PROBABLE)
        remark(remarks,
               "The runs differ too much for their times alone to show it (%+.1f%% %s%.1f%%), so "
               "the change is measured against the rest of the program. More runs would settle it.",
               shift_percent(whole), glyph("±", "+-"), percent_of(whole.noise, whole.before));
    else if (verdict == VERDICT_REAL && fabs(drift) >= NOTABLE_PERCENT && !diff->runs.were_in_turn)
        remark(remarks,
               "Most functions took %s %s time, which may be the machine's drift between the two "
               "series. `sampler compare` alternates them.",
               in_percent(drift).text, way);
}

static void remark_on_waits(struct remarks *remarks, const struct diff *diff)
{
    const double change = shift_change(diff->runs.figures[FIGURE_ELAPSED]);
    wait_array waits = waits_of(&diff->pairing, &diff->runs, change);

    FOR_EACH (wait, &waits) {
        const struct change *rows = diff->pairing.rows.items;
        const bool has_call = wait->call != wait->row;
        remark(remarks, "A thread now waits %s in %s%s%s: %s.", change > 0 ? "longer" : "less",
               rows[wait->row].function->shown_name, has_call ? ", for " : "",
               has_call ? rows[wait->call].function->shown_name : "",
               from_and_to(diff->after, wait->longest).text);
    }
    remark(remarks, "The rows add up the time of all threads, which is not elapsed time.");
    array_free(&waits);
}

static void remark_on_other_times(struct remarks *remarks, const struct diff *diff)
{
    const struct shift *figures = diff->runs.figures;
    const struct shift elapsed = figures[FIGURE_ELAPSED], unsampled = figures[FIGURE_UNSAMPLED];
    const bool elapsed_leads = diff->verdict.figure == FIGURE_ELAPSED;

    if (unsampled.before + unsampled.after > 0)
        remark(remarks, "The CPU time includes unsampled time, which is in no row: %s.",
               from_and_to(diff->after, unsampled).text);
    if (elapsed_leads && diff->verdict.direction && diff->after->metric.kind == METRIC_WALL)
        remark_on_waits(remarks, diff);
    else if (elapsed_leads && diff->verdict.direction &&
             shift_change(figures[FIGURE_CPU]) / shift_change(elapsed) < 0.5)
        remark(remarks,
               "The rows are of CPU time, which does not account for that: the program "
               "waits %s, or does %s at once. `--clock wall` names what waits.",
               diff->verdict.direction > 0 ? "longer" : "less",
               diff->verdict.direction > 0 ? "less" : "more");
    else if (!elapsed_leads && diff->second.figure != FIGURE_ELAPSED &&
             elapsed.before * elapsed.after > 0 && !diff->after->totals.is_filtered &&
             shift_is_real(elapsed) && fabs(shift_percent(elapsed)) > NOTABLE_ELAPSED_PERCENT &&
             fabs(shift_percent(elapsed) - diff->verdict.percent) > NOTABLE_ELAPSED_PERCENT)
        remark(remarks, "Elapsed time %s by %s, which is not what the verdict is about.",
               shift_change(elapsed) > 0 ? "grew" : "fell",
               in_percent(shift_percent(elapsed)).text);
    if (diff->after->metric.kind == METRIC_SAMPLES)
        remark(
            remarks,
            "The files have counts and no times, so both are assumed to have one sampling rate.");
}

static void remark_on_runs(struct remarks *remarks, const struct diff *diff)
{
    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct run_side *runs = &diff->runs.sides[side];
        if (runs->outliers > 0)
            remark(remarks,
                   "The times leave out %d of the %d runs %s, as far slower than the others.",
                   runs->outliers, runs->outliers + runs->count, side_name(side));
    }
    if (diff->runs.spike.source && !spike_is_headline(diff))
        remark(remarks, "The run in %s.", diff_spike_words(diff, remarks->arena));
    if (diff->likeness.is_partial)
        remark(remarks,
               "A side is only part of a run, so its %s depends on how long it was "
               "recorded; --shares does not.",
               metric_noun(&diff->after->metric));
    if (diff->likeness.failure)
        remark(remarks, "They may not have done the same work: a run ended with %s.",
               summary_ending(diff->likeness.failure).text);
    if (diff->likeness.commands_vary)
        remark(remarks,
               "The runs of a side had different commands, and are assumed to do the same work.");
}

text_array diff_remarks(const struct diff *diff, struct arena *arena)
{
    struct remarks remarks = {.arena = arena};

    remark_on_names(&remarks, diff);
    if (!diff_obstacle(diff) && metric_is_time(&diff->after->metric)) {
        if (diff->after->metric.kind != METRIC_OTHER)
            remark_on_other_times(&remarks, diff);
        if (!profile_is_of_events(diff->after))
            remark_on_drift(&remarks, diff);
    }
    if (!diff_obstacle(diff))
        remark_on_runs(&remarks, diff);
    return remarks.texts;
}
