#include "analysis/summary.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/unsampled.h"
#include "settings/duration.h"
#include "settings/signal_name.h"

/* Time in the kernel is sampled by the tick even under perf, so perf need not have the most. */
static const double NOTABLE_PERF_SHARE = 0.05;

static const double NOTABLE_OFF_CPU_NS = 200 * NS_PER_MS, FINE_INTERVAL_NS = 100 * NS_PER_US;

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

    return *process->title     ? process->title
           : *process->command ? process->command
           : *process->program ? process->program
                               : profile->recording.source;
}

enum clock summary_clock(const struct profile *profile)
{
    const double *const samples = profile->recording.samples_by_clock;
    const double perf = samples[CLOCKED_BY_PERF], hrtimer = samples[CLOCKED_BY_HRTIMER];
    const double timer = samples[CLOCKED_BY_TIMER], itimer = samples[CLOCKED_BY_ITIMER];
    const double ticks = timer + itimer + samples[CLOCKED_IN_STEP];

    if (profile->metric.kind == METRIC_OTHER)
        return CLOCK_UNKNOWN;
    if (profile->metric.kind == METRIC_WALL)
        return CLOCK_WALL;
    if (samples[CLOCKED_BY_PTRACE] > perf + hrtimer + ticks)
        return CLOCK_PTRACE;
    if (perf > NOTABLE_PERF_SHARE * (perf + hrtimer + ticks))
        return CLOCK_PERF;
    if (hrtimer > ticks)
        return CLOCK_HRTIMER;
    if (ticks == 0 && profile->totals.unfiltered > 0)
        return CLOCK_UNKNOWN;
    return timer > itimer ? CLOCK_TIMER : CLOCK_ITIMER;
}

const char *clock_name(enum clock clock)
{
    static const char *const names[] = {"unknown", "perf", "hrtimer", "timer",
                                        "itimer",  "wall", "ptrace"};

    return names[clock];
}

struct phrase summary_total(const struct profile *profile)
{
    if (profile_is_of_events(profile))
        return value_in_words(profile->query.value, profile->totals.all);
    if (profile->metric.kind == METRIC_SAMPLES)
        return counted(profile->totals.all.samples, "sample");
    return phrase_of("%s %s", metric_format(&profile->metric, profile->totals.all.value).text,
                     metric_suffix(&profile->metric).text);
}

double summary_achieved_interval_ns(const struct profile *profile)
{
    const struct amount all = profile->totals.all;

    return all.samples > 0 && !profile_is_of_events(profile)
               ? 1e9 * metric_seconds(&profile->metric, all.value) / all.samples
               : 0;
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
        return phrase_of("not recorded (perhaps killed outright by SIGKILL, or a raw exit)");
    if (process->state == PROCESS_UNRECORDED)
        return phrase_of("not recorded");
    if (process->state == PROCESS_UNKNOWN)
        return phrase_of("unknown (none recorded, and it ran on another host)");
    if (process->state == PROCESS_CUT_OFF)
        return phrase_of("unknown (the file is truncated or damaged)");
    switch (process->ending.how) {
    case ENDED_BY_EXIT:
        return phrase_of("exit %d", code);
    case ENDED_BY_SIGNAL:
        return signal_name(code) ? phrase_of("signal %d (SIG%s)", code, signal_name(code))
                                 : phrase_of("signal %d", code);
    case ENDED_BY_EXEC:
        return process->after_exec
                   ? phrase_of("exec")
                   : phrase_of("exec of %.64s, which is not in the profile",
                               *process->next_program ? process->next_program : "another program");
    case ENDED_BY_STOP:
        return phrase_of("sampler_stop");
    case ENDED_BY_ROTATION:
        return phrase_of("continues in the next file");
    case ENDED_UNSEEN:
        return phrase_of("not observed (recorded out of process)");
    case ENDED_BY_LEAVING:
        return phrase_of("only the recording; the process kept running");
    default:
        return phrase_of("unknown");
    }
}

struct stretch {
    uint32_t run;
    uint64_t start_ns, end_ns;
};

static int earlier_first(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ORDER(((const struct stretch *)a)->start_ns, ((const struct stretch *)b)->start_ns);
}

double summary_elapsed_ns(const struct profile *profile)
{
    TABLE(struct stretch) runs = {0};
    uint64_t reached_ns = profile->query.from_ns, elapsed_ns = 0;

    FOR_EACH (process, &profile->processes) {
        const struct stretch own = {process->run, process->start_ns, process->end_ns};
        if (!process->start_ns || process->is_filtered_out)
            continue;
        const uint32_t id = table_intern(&runs, &own, run);
        runs.items[id].start_ns = MIN(runs.items[id].start_ns, own.start_ns);
        runs.items[id].end_ns = MAX(runs.items[id].end_ns, own.end_ns);
    }
    /* Another profiler's file has only its own extent. */
    if (runs.count == 0 && profile->recording.file_count == 1 && !profile->totals.is_filtered)
        elapsed_ns =
            profile->recording.end_ns - MIN(profile->recording.start_ns, profile->recording.end_ns);
    array_sort(&runs, earlier_first, NULL);
    FOR_EACH (run, &runs) {
        const uint64_t start_ns = MAX(run->start_ns, reached_ns);
        reached_ns = MAX(reached_ns, MIN(run->end_ns, profile->query.to_ns));
        elapsed_ns += reached_ns - MIN(start_ns, reached_ns);
    }
    table_free(&runs);
    return (double)elapsed_ns;
}

double summary_off_cpu_ns(const struct profile *profile)
{
    if (profile->metric.kind != METRIC_CPU || profile->totals.is_filtered ||
        profile->recording.is_damaged || summary_clock(profile) == CLOCK_UNKNOWN ||
        process_left_by_exec(summary_main_process(profile)))
        return 0;
    const double elapsed_ns = summary_elapsed_ns(profile);
    double cpu_ns = MAX(profile->totals.unfiltered, unsampled_of(profile).counted_ns);

    /* This has what was used while sampling was paused, too. */
    FOR_EACH (process, &profile->processes)
        cpu_ns = MAX(cpu_ns, process->used_ns - process->cpu_at_start_ns);
    return elapsed_ns - cpu_ns > MAX(cpu_ns, NOTABLE_OFF_CPU_NS) ? elapsed_ns - cpu_ns : 0;
}

bool summary_may_sample_faster(const struct profile *profile)
{
    const enum clock clock = summary_clock(profile);

    return (clock == CLOCK_PERF || clock == CLOCK_HRTIMER || clock == CLOCK_WALL) &&
           profile->metric.period > FINE_INTERVAL_NS &&
           summary_achieved_interval_ns(profile) < 2 * profile->metric.period;
}

struct phrase summary_elapsed(const struct profile *profile)
{
    const struct process *process = summary_main_process(profile);
    const bool stops_early = process->start_ns && process->end_ns < profile->query.to_ns &&
                             (process->state != PROCESS_ENDED || process_left_by_exec(process));
    const double ns = summary_elapsed_ns(profile);

    return ns > 0
               ? phrase_of("%s%s elapsed", stops_early ? "at least " : "", in_time_units(ns).text)
               : (struct phrase){""};
}
