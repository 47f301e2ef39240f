/* Where the figures of a finished profile show it to be less than true or complete. */
#include <string.h>
#include <sys/param.h>

#include "analysis/summary.h"
#include "analysis/unsampled.h"
#include "analysis/unsymbolized.h"
#include "settings/duration.h"

#define UNSEEN_KINDS                                                                               \
    "is statically linked, uses musl or loses LD_PRELOAD; `sampler record --outside` records "     \
    "those"

static const double COARSE_FACTOR = 1.8;

enum { ENOUGH_TO_JUDGE_THE_CLOCK = 20, NOTABLE_PERCENT_IN_STEP = 5, MOST_PROGRAMS_NAMED = 4 };

/* Whether all that the profile knows of the run is on record, to its end. */
static bool is_complete_run(const struct profile *profile)
{
    FOR_EACH (process, &profile->processes) {
        if (process->start_ns && !process->after_exec && !process_is_dead(process))
            return false;
    }
    return profile->recording.start_ns > 0;
}

static void warn_of_no_samples(struct profile *profile, const struct unsampled *unsampled)
{
    if (profile->totals.is_filtered && profile->totals.unfiltered > 0)
        profile_warn(profile, "no sample passes the filters");
    else if (profile->metric.kind == METRIC_OTHER)
        profile_warn(profile, "the profile has no %s", profile->metric.name);
    else if (profile->recording.values)
        profile_warn(profile, "the profile has no samples of time; --value takes %s",
                     value_names(profile->recording.values).text + strlen(", "));
    else if (profile->totals.lost_samples > 0 || unsampled_is_notable(unsampled) ||
             !is_complete_run(profile))
        profile_warn(profile, "the profile has no samples");
    else if (summary_off_cpu_ns(profile) > 0)
        profile_warn(profile, "no samples: the run used too little CPU time for one; `--clock "
                              "wall` also samples off-CPU time");
    else
        profile_warn(profile,
                     "no samples: the run was too short for one, or used too little CPU "
                     "time while sampling was on. Run it for longer%s",
                     profile->metric.kind == METRIC_WALL
                         ? ""
                         : "; `--clock wall` also samples off-CPU time");
}

static void judge_the_clock(struct profile *profile)
{
    const enum clock clock = summary_clock(profile);
    const bool is_perf = clock == CLOCK_PERF, may_be_on_tick = clock == CLOCK_HRTIMER ||
                                                               clock == CLOCK_TIMER ||
                                                               clock == CLOCK_ITIMER;
    const double samples =
        profile->totals.all.samples - (is_perf ? profile->totals.in_kernel.samples : 0);
    const double ns = profile->totals.all.value - (is_perf ? profile->totals.in_kernel.value : 0);
    const double asked = metric_is_clock(&profile->metric) ? profile->metric.period : 0;

    if (asked == 0 || samples < ENOUGH_TO_JUDGE_THE_CLOCK || ns <= COARSE_FACTOR * asked * samples)
        return;
    const struct phrase words =
        phrase_of("the clock was coarser than asked: a sample every %s, not every %s",
                  in_time_units(ns / samples).text, in_time_units(asked).text);
    /* The tick is all that most containers allow, and nobody asked for the default interval. */
    if (may_be_on_tick && asked == NS_PER_MS)
        profile_note(profile, words.text);
    else
        profile_warn(profile, "%s", words.text);
}

static void warn_of_work_in_step(struct profile *profile)
{
    const double percent = percent_of(profile->totals.all.in_step, profile->totals.all.value);

    if (percent >= NOTABLE_PERCENT_IN_STEP)
        profile_warn(profile,
                     "%.0f%% of the time was sampled on the scheduler tick in threads that may run "
                     "in lockstep with it, so the confidence intervals are that much wider",
                     percent);
}

static struct phrase likely_programs(const struct profile *profile)
{
    text_array programs = unsampled_programs(profile);
    const size_t named = MIN(programs.count, MOST_PROGRAMS_NAMED);
    struct phrase list = {""};

    for (size_t i = 0; i < named; i++)
        list = phrase_of("%s%s%.28s", list.text, i == 0 ? ", probably " : ", ", programs.items[i]);
    if (named < programs.count)
        list = phrase_of("%s and %zu more", list.text, programs.count - named);
    array_free(&programs);
    return list;
}

static struct phrase cause_of(const struct unsampled *unsampled, bool knows_programs)
{
    const double half = unsampled->ns / 2;

    if (unsampled->children_ns > half && knows_programs)
        return phrase_of(". Most of that went to child processes that are not in the profile");
    if (unsampled->loading_ns > half)
        return phrase_of(
            ". Most of that came before sampling could begin: in loading the program, or in "
            "an earlier program of its process");
    if (unsampled->starting_ns > half)
        return phrase_of(". Most of that went to starting processes, before sampling could begin");
    if (unsampled->children_ns > half)
        return phrase_of(
            ". Most of that went to child processes, after their last record or with none");
    return phrase_of("%s", "");
}

static void warn_of_unsampled_time(struct profile *profile, const struct unsampled *unsampled)
{
    const bool blames_children = unsampled->children_ns > unsampled->ns / 2;
    const struct phrase programs = blames_children ? likely_programs(profile) : (struct phrase){""};

    profile_warn(
        profile,
        "%s of the %s of CPU time that the kernel counted%s (%.0f%%) is in no sample%s%s%s%s",
        in_time_units(unsampled->ns).text, in_time_units(unsampled->counted_ns).text,
        profile->totals.is_filtered ? " for the whole run" : "",
        percent_of(unsampled->ns, unsampled->counted_ns), cause_of(unsampled, *programs.text).text,
        programs.text, blames_children ? ". A child is not sampled if it " UNSEEN_KINDS : "",
        unsampled->is_partial
            ? ". The count stops at the first process's last record, so there may be more"
            : "");
}

/* Nobody in the profile waits for the first process, so the kernel's count ends there too. */
static void warn_of_last_exec(struct profile *profile)
{
    const struct process *process = summary_main_process(profile);

    if (process_left_by_exec(process))
        profile_warn(profile,
                     "%s called exec to run %s, which is not in the profile. A program is not "
                     "sampled if it " UNSEEN_KINDS,
                     process->program,
                     *process->next_program ? process->next_program : "another program");
}

/* That nothing leaks is a result, and so are the side values of a program that used no CPU. */
static bool has_other_answer(const struct profile *profile)
{
    return profile->recording.values & profile_wanted_values(profile) &&
           !(profile->totals.is_filtered && profile->totals.unfiltered > 0);
}

void summary_add_warnings(struct profile *profile)
{
    const struct unsampled unsampled = unsampled_of(profile);

    if (profile->totals.all.samples == 0 && !has_other_answer(profile))
        warn_of_no_samples(profile, &unsampled);
    if (profile->query.wanted_value && !profile->intake.has_wanted_value)
        profile_warn(profile, "--value has no effect: this format has only one value");
    if (profile->totals.lost_samples > 0)
        profile_warn(profile, "%s could not be stored, and the shares leave them out",
                     counted(profile->totals.lost_samples, "lost sample").text);
    judge_the_clock(profile);
    warn_of_work_in_step(profile);
    unsymbolized_warn(profile);
    warn_of_last_exec(profile);
    if (unsampled_is_notable(&unsampled))
        warn_of_unsampled_time(profile, &unsampled);
}
