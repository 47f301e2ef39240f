#include "model/summary.h"

#include <string.h>
#include <sys/param.h>

#include "settings/signal_name.h"

/* Time in the kernel is sampled by the tick even under perf, so perf need not have the most. */
static const double NOTABLE_PERF_SHARE = 0.05;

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

static struct phrase in_byte_units(double bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;

    if (bytes < 1024)
        return counted(bytes, "byte");
    for (bytes /= 1024; bytes >= 1024 && unit + 1 < LENGTH(units); unit++)
        bytes /= 1024;
    return phrase_of("%.2f %s", bytes, units[unit]);
}

struct phrase summary_measured(const struct profile *profile)
{
    const struct value_type measure = profile->measure;
    const struct amount total = profile->total;

    if (!*measure.name)
        return (struct phrase){""};
    if (!profile->has_bare_counts)
        return phrase_of("%s of %s", in_time_units(total.ns).text, measure.name);
    if (strcmp(measure.unit, "bytes") == 0)
        return phrase_of("%s of %s", in_byte_units(total.samples).text, measure.name);
    if (strcmp(measure.unit, "count") == 0 || !*measure.unit)
        return phrase_of("%s %s", in_digits(total.samples).text, measure.name);
    return phrase_of("%s %s of %s", in_digits(total.samples).text, measure.unit, measure.name);
}

const char *summary_count_word(const struct profile *profile)
{
    return profile->has_bare_counts && strcmp(profile->measure.unit, "bytes") == 0 ? "byte"
                                                                                   : "sample";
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
        return phrase_of("not recorded (perhaps killed outright by SIGKILL, or a raw exit)");
    if (process->state == PROCESS_UNRECORDED)
        return phrase_of("not recorded");
    if (process->state == PROCESS_UNKNOWN)
        return phrase_of("unknown (none recorded, and it ran on another host)");
    if (process->state == PROCESS_CUT_OFF)
        return phrase_of("unknown (the file is cut short or damaged)");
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
        return phrase_of("goes on in the next file");
    case ENDED_UNSEEN:
        return phrase_of("not seen from outside");
    case ENDED_BY_LEAVING:
        return phrase_of("only the recording; the process ran on");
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
    uint64_t reached_ns = profile->from_ns, elapsed_ns = 0;

    FOR_EACH (process, &profile->processes) {
        const struct stretch own = {process->run, process->start_ns, process->end_ns};
        if (!process->start_ns || process->is_filtered_out)
            continue;
        const uint32_t id = table_intern(&runs, &own, run);
        runs.items[id].start_ns = MIN(runs.items[id].start_ns, own.start_ns);
        runs.items[id].end_ns = MAX(runs.items[id].end_ns, own.end_ns);
    }
    /* Another profiler's file has only its own extent. */
    if (runs.count == 0 && profile->file_count == 1 && !profile->is_filtered)
        elapsed_ns = profile->end_ns - MIN(profile->start_ns, profile->end_ns);
    array_sort(&runs, earlier_first, NULL);
    FOR_EACH (run, &runs) {
        const uint64_t start_ns = MAX(run->start_ns, reached_ns);
        reached_ns = MAX(reached_ns, MIN(run->end_ns, profile->to_ns));
        elapsed_ns += reached_ns - MIN(start_ns, reached_ns);
    }
    table_free(&runs);
    return (double)elapsed_ns;
}

struct phrase summary_elapsed(const struct profile *profile)
{
    const struct process *process = summary_main_process(profile);
    const bool stops_early = process->start_ns && process->end_ns < profile->to_ns &&
                             (process->state != PROCESS_ENDED || process_left_by_exec(process));
    const double ns = summary_elapsed_ns(profile);

    return ns > 0
               ? phrase_of("%s%s elapsed", stops_early ? "at least " : "", in_time_units(ns).text)
               : (struct phrase){""};
}
