#include "model/summary.h"

#include <math.h>
#include <string.h>

/* Time in the kernel is sampled by the tick even under perf, so perf need not have the most. */
static const double NOTABLE_PERF_SHARE = 0.05;
static const double NOTABLE_UNNAMED_PERCENT = 20;
static const double COARSE_FACTOR = 1.8;
static const double LEAST_COVERAGE = 0.9, NOTABLE_SHORTFALL_NS = 50e6;

enum { ENOUGH_TO_JUDGE_THE_CLOCK = 20 };

const struct process *summary_main_process(const struct profile *profile)
{
    const struct process *blank = profile->processes.items, *first = blank;

    for (const struct process *other = blank + 1; other < blank + profile->processes.count;
         other++) {
        if (!other->is_filtered_out && (first == blank || other->start_ns < first->start_ns))
            first = other;
    }
    while (first->after_exec && !blank[first->after_exec].is_filtered_out)
        first = &blank[first->after_exec];
    return first;
}

const char *summary_title(const struct profile *profile)
{
    const struct process *process = summary_main_process(profile);

    return *process->command   ? process->command
           : *process->program ? process->program
                               : profile->source;
}

const char *summary_clock(const struct profile *profile)
{
    const double perf = profile->samples_by_clock[CLOCKED_BY_PERF];
    const double timer = profile->samples_by_clock[CLOCKED_BY_TIMER];
    const double itimer = profile->samples_by_clock[CLOCKED_BY_ITIMER];

    if (profile->is_wall_clock)
        return "wall";
    if (perf > NOTABLE_PERF_SHARE * (perf + timer + itimer))
        return "perf";
    if (timer + itimer == 0 && profile->read_ns > 0)
        return "unknown";
    return timer > itimer ? "timer" : "itimer";
}

double summary_achieved_interval_ns(const struct profile *profile)
{
    return profile->total.samples > 0 ? profile->total.ns / profile->total.samples : 0;
}

bool summary_lists_process(const struct profile *profile, const struct process *process)
{
    return process != profile->processes.items && !process->is_filtered_out &&
           (!process->after_exec || profile->processes.items[process->after_exec].is_filtered_out);
}

struct phrase summary_ending(const struct process *process)
{
    const int code = (int)process->ending.code;

    if (process->state == PROCESS_RUNNING)
        return phrase_of("still running");
    if (process->state == PROCESS_VANISHED)
        return phrase_of("killed outright (SIGKILL), or left by a raw system call");
    if (process->state == PROCESS_UNRECORDED)
        return phrase_of("not recorded");
    if (process->state == PROCESS_UNKNOWN)
        return phrase_of("unknown (killed, or running elsewhere)");
    switch (process->ending.how) {
    case ENDED_BY_EXIT:
        return phrase_of("exit %d", code);
    case ENDED_BY_SIGNAL:
        return sigabbrev_np(code) ? phrase_of("signal %d (SIG%s)", code, sigabbrev_np(code))
                                  : phrase_of("signal %d", code);
    case ENDED_BY_EXEC:
        return phrase_of("exec%s", process->after_exec ? "" : " of a program that was not sampled");
    case ENDED_BY_STOP:
        return phrase_of("sampler_stop");
    case ENDED_BY_ROTATION:
        return phrase_of("goes on in the next file");
    default:
        return phrase_of("unknown");
    }
}

static void warn_of_no_samples(struct profile *profile)
{
    if (profile->is_filtered && profile->read_ns > 0)
        profile_warn(profile, "no sample passes the filters");
    else if (profile->lost_samples == 0)
        profile_warn(profile, "no samples: the run was too short for one, or used too little CPU "
                              "time. Run it for longer; `--clock wall` also samples waiting");
}

static void warn_of_coarse_clock(struct profile *profile)
{
    const bool is_perf = strcmp(summary_clock(profile), "perf") == 0;
    const bool is_wall = strcmp(summary_clock(profile), "wall") == 0;
    const double samples = profile->total.samples - (is_perf ? profile->in_kernel.samples : 0);
    const double ns = profile->total.ns - (is_perf ? profile->in_kernel.ns : 0);
    const double asked = (double)profile->interval_ns;

    if (asked > 0 && samples >= ENOUGH_TO_JUDGE_THE_CLOCK && ns > COARSE_FACTOR * asked * samples)
        profile_warn(profile, "the clock was coarser than asked: a sample every %s, not every %s%s",
                     in_time_units(ns / samples).text, in_time_units(asked).text,
                     is_perf || is_wall ? ""
                                        : ". The bare scheduler tick can fall in step with "
                                          "periodic work, and skew its shares");
}

/* What the kernel and the loader used before the library could begin. */
static double cost_of_starting(const struct profile *profile, const struct process *process)
{
    const struct process *before = &profile->processes.items[process->before_exec];

    return fmax(0, process->cpu_at_start_ns - (double)before->ending.cpu_ns);
}

static void warn_of_unsampled_time(struct profile *profile)
{
    double running_ns = 0, starting_ns = 0;

    FOR_EACH (process, &profile->processes) {
        starting_ns += cost_of_starting(profile, process);
        running_ns += process->cpu_ns;
    }
    const double cpu_ns = starting_ns + running_ns, shortfall = cpu_ns - profile->total.ns;
    if (profile->total.ns < LEAST_COVERAGE * cpu_ns && shortfall > NOTABLE_SHORTFALL_NS)
        profile_warn(profile, "%s of the %s of CPU time that was used (%.0f%%) is in no sample%s",
                     in_time_units(shortfall).text, in_time_units(cpu_ns).text,
                     percent_of(shortfall, cpu_ns),
                     starting_ns > shortfall / 2
                         ? ". Most of that went to starting processes, before sampling could begin"
                         : "");
}

static void warn_of_unnamed_code(struct profile *profile)
{
    const struct function *hottest = NULL;
    double unnamed_ns = 0, hottest_ns = 0;

    FOR_EACH (tally, &profile->tallies) {
        const struct function *function = function_of(profile, code_leaf_of(profile, tally->stack));
        /* A name in brackets is a whole binary's, and symbols/ has said why. */
        if (function->kind != FUNCTION_UNNAMED || function->name[0] == '[')
            continue;
        unnamed_ns += tally->amount.ns;
        if (tally->amount.ns >= hottest_ns) {
            hottest = function;
            hottest_ns = tally->amount.ns;
        }
    }
    if (hottest && percent_of(unnamed_ns, profile->total.ns) >= NOTABLE_UNNAMED_PERCENT)
        profile_warn(profile,
                     "%.0f%% of the time is in functions with no symbol, such as %s. For names, "
                     "install the debug package (-dbgsym), pass --debuginfod, or point --symbols "
                     "at an unstripped copy",
                     percent_of(unnamed_ns, profile->total.ns), hottest->name);
}

static void warn_of_generated_code(struct profile *profile)
{
    const char *nameless = profile_text(profile, NAME_GENERATED);
    double ns = 0;

    FOR_EACH (tally, &profile->tallies) {
        if (function_of(profile, code_leaf_of(profile, tally->stack))->name == nameless)
            ns += tally->amount.ns;
    }
    if (percent_of(ns, profile->total.ns) >= NOTABLE_UNNAMED_PERCENT)
        profile_warn(profile,
                     "%.0f%% of the time is in generated code with no names. `sampler record` gets "
                     "them from java, node and python; any other runtime has to write a perf map",
                     percent_of(ns, profile->total.ns));
}

void summary_add_warnings(struct profile *profile)
{
    if (profile->total.samples == 0)
        warn_of_no_samples(profile);
    if (profile->lost_samples > 0)
        profile_warn(profile, "%s could not be stored, and the shares leave them out",
                     counted(profile->lost_samples, "lost sample").text);
    warn_of_coarse_clock(profile);
    warn_of_unnamed_code(profile);
    warn_of_generated_code(profile);
    if (!profile->is_filtered && !profile->is_wall_clock)
        warn_of_unsampled_time(profile);
}
