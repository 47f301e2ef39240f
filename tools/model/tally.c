/* The part of profile.h that takes in samples: the window, the filter, and the sums. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "model/filter.h"
#include "model/profile.h"
#include "settings/duration.h"

static void add_to_tally(struct profile *profile, struct tally tally, struct amount amount)
{
    tally.amount = (struct amount){0};
    const uint32_t id = table_intern(&profile->tallies, &tally, slice);

    amount_add(&profile->tallies.items[id].amount, amount);
}

static uint32_t run_in_hand(struct profile *profile)
{
    const struct run run = {
        .recorded_id = profile->processes.items[profile->intake.process].run,
        .file = profile->intake.process ? 0 : (uint32_t)profile->recording.file_count,
        .source = profile->intake.source};

    return table_intern(&profile->runs, &run, file);
}

/* The length of a run is not known until it is read, so slices start short and join in pairs. */
static uint32_t next_slice(struct profile *profile, double value)
{
    if (profile->intake.slice == 0)
        profile->intake.slice = NS_PER_MS / metric_ns_per_unit(&profile->metric);
    while (profile->intake.sliced >= MAX_SLICES * profile->intake.slice) {
        __typeof__(profile->tallies) old = profile->tallies;
        memset(&profile->tallies, 0, sizeof old);
        FOR_EACH (tally, &old) {
            tally->slice /= 2;
            add_to_tally(profile, *tally, tally->amount);
        }
        table_free(&old);
        profile->intake.slice *= 2;
    }
    const uint32_t slice = (uint32_t)(profile->intake.sliced / profile->intake.slice);
    profile->intake.sliced += value;
    return slice;
}

/* A wait can be long, so it is cut to size. Any other sample is in or out. */
static bool clip_to_window(const struct profile *profile, struct sample *sample, bool is_waiting)
{
    if (!is_waiting)
        return sample->time_ns >= profile->query.from_ns && sample->time_ns <= profile->query.to_ns;

    const uint64_t end = MIN(sample->time_ns, profile->query.to_ns);
    if (end <= profile->query.from_ns)
        return false;
    const double value = MIN(sample->value - (double)(sample->time_ns - end),
                             (double)(end - profile->query.from_ns));
    if (value <= 0)
        return false;
    sample->count = MAX(1, (double)(uint64_t)(sample->count * value / sample->value + 0.5));
    sample->value = value;
    sample->time_ns = end;
    return true;
}

static uint32_t thread_to_keep(struct profile *profile, uint32_t thread, bool is_waiting)
{
    const unsigned keep = profile->query.keep;

    if (keep & KEEP_THREADS || (keep & KEEP_WAITERS && is_waiting))
        return thread;
    if (!(keep & (KEEP_PROCESSES | KEEP_PROGRAMS | KEEP_HOSTS)))
        return 0;
    const uint32_t id = profile->threads.items[thread].process;
    const struct process *process = &profile->processes.items[id];
    const struct stand_in first = {keep & KEEP_HOSTS ? process->host : NULL,
                                   keep & KEEP_PROGRAMS ? process->program : NULL,
                                   keep & KEEP_PROCESSES ? id : 0, thread};
    const uint32_t found = table_intern(&profile->intake.stand_ins, &first, process);
    return profile->intake.stand_ins.items[found].thread;
}

static void divide(struct amount *amount, double divisor)
{
    amount->value /= divisor;
    amount->waiting /= divisor;
    amount->in_step /= divisor;
    amount->squares /= divisor * divisor;
}

/* For when bare counts follow a file of times. */
static void divide_all(struct profile *profile, double divisor)
{
    FOR_EACH (tally, &profile->tallies)
        divide(&tally->amount, tally->side ? 1 : divisor);
    FOR_EACH (thread, &profile->threads)
        divide(&thread->amount, divisor);
    FOR_EACH (sample, &profile->samples)
        sample->value /= divisor;
    profile->totals.unfiltered /= divisor;
    profile->intake.sliced /= divisor;
    profile->intake.slice /= divisor;
}

void profile_measure(struct profile *profile, struct metric metric)
{
    const struct metric earlier = profile->intake.metric.name ? profile->metric : metric;

    profile->intake.metric = metric;
    profile->recording.has_mixed_clocks |= !metrics_are_equal(&earlier, &metric);
    profile->metric = metric.kind > earlier.kind ? metric : earlier;
    if (metric.unit == earlier.unit)
        profile->metric.period = fmax(earlier.period, metric.period);
    else if (metric.kind > earlier.kind)
        divide_all(profile, metric_ns_per_unit(&metric));
}

struct sample event_as_sample(const struct event *event, enum value value, uint64_t time_ns)
{
    const bool is_count = value_facts[value].unit == UNIT_COUNT;
    const double each = is_count ? 1 : event->amount;

    return (struct sample){.time_ns = time_ns,
                           .value = each * event->weight,
                           .count = 1,
                           .stack = event->stack,
                           .thread = event->thread,
                           .labels = event->labels,
                           .of = (uint8_t)value,
                           .variance = (float)(1 - 1 / event->weight),
                           .grain = (float)fmax(is_count ? 0 : event->period,
                                                each * sqrt(event->weight * (event->weight - 1)))};
}

void profile_add(struct profile *profile, struct sample sample)
{
    const bool is_waiting = profile->stacks.items[sample.stack].flags & SAMPLE_OFF_CPU;
    /* Before the filters, since a run in which nothing passes them still counts. */
    const uint32_t run = profile->query.keep & KEEP_SLICES ? run_in_hand(profile) : 0;
    const uint32_t side = sample.of == profile->query.value ? VALUE_NONE : sample.of;

    if (!sample.of && profile->intake.metric.unit != profile->metric.unit)
        sample.value /= metric_ns_per_unit(&profile->metric);
    profile->totals.unfiltered += side ? 0 : sample.value;
    profile->recording.has_untimed_samples |= sample.time_ns == 0;
    if (!(sample.count > 0) || (sample.time_ns && !clip_to_window(profile, &sample, is_waiting)))
        return;
    if (profile->query.filter && !filter_admits(profile, &sample))
        return;
    if (sample.stack == 0)
        sample.stack = profile_stack(profile, 0, profile_named_location(profile, NAME_UNKNOWN));

    const struct amount amount = {sample.value,
                                  is_waiting ? sample.value : 0,
                                  sample.count,
                                  sample_variance(&sample),
                                  sample.is_in_step ? sample.value : 0,
                                  sample.grain};
    const struct tally tally = {
        .stack = sample.stack,
        .thread = thread_to_keep(profile, sample.thread, is_waiting),
        .labels = profile->query.keep & KEEP_LABELS ? sample.labels : 0,
        .run = run,
        .side = side,
        .slice = profile->query.keep & KEEP_SLICES ? next_slice(profile, sample.value) : 0,
    };
    add_to_tally(profile, tally, amount);
    if (side)
        return;
    amount_add(&profile->threads.items[sample.thread].amount, amount);
    if (profile->query.keep & KEEP_SAMPLES)
        array_push(&profile->samples, sample);
}

static void widen(uint64_t *start_ns, uint64_t *end_ns, uint64_t from_ns, uint64_t to_ns)
{
    if (from_ns && (!*start_ns || from_ns < *start_ns))
        *start_ns = from_ns;
    *end_ns = MAX(*end_ns, to_ns);
}

void profile_cover(struct profile *profile, uint64_t start_ns, uint64_t end_ns)
{
    widen(&profile->recording.start_ns, &profile->recording.end_ns, start_ns, end_ns);
    if (profile->query.keep & KEEP_SLICES) {
        const uint32_t id = run_in_hand(profile);
        struct run *run = &profile->runs.items[id];
        widen(&run->start_ns, &run->end_ns, start_ns, end_ns);
    }
}
