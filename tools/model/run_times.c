#include "model/run_times.h"

#include <sys/param.h>

#include "model/unsampled.h"

/* An outlier is slower than the faster runs by both of these. */
static const double OUTLIER_FACTOR = 1.25, OUTLIER_DEVIATIONS = 6;

/* Runs that follow each other are more alike than runs a minute apart, so between two series there
 * is drift that no number of runs averages out. Its variance, in those of one run. */
static const double SERIES_DRIFT = 0.5;

static const double Z_95 = 1.959964;

enum { RUNS_PER_OUTLIER = 5 };

enum figure { WHOLE, UNSAMPLED, ELAPSED, FIGURES };

struct timed_run {
    uint32_t id;
    double ns[FIGURES];
    struct amount sampled;
};

typedef ARRAY(struct timed_run) run_array;

/* A filter cannot tell whose it is, and another profiler's file does not have it. */
static bool counts_unsampled_time(const struct profile *const profiles[SIDES])
{
    bool is_notable = false;

    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct profile *profile = profiles[side];
        if (profile->is_filtered || profile->is_wall_clock || profile->has_untimed_samples)
            return false;
        const struct unsampled unsampled = unsampled_of(profile);
        is_notable |= unsampled_is_notable(&unsampled);
    }
    return is_notable;
}

static int faster_first(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ORDER(((const struct timed_run *)a)->ns[WHOLE],
                 ((const struct timed_run *)b)->ns[WHOLE]);
}

static run_array time_runs(const struct profile *profile, bool with_unsampled)
{
    run_array runs = {0};

    FOR_EACH (run, &profile->runs) {
        const double unsampled =
            with_unsampled ? unsampled_of_run(profile, run->recorded_id).ns : 0;
        const double elapsed = run->start_ns ? (double)(run->end_ns - run->start_ns) : 0;
        const struct timed_run timed = {.id = (uint32_t)runs.count,
                                        .ns = {unsampled, unsampled, elapsed}};
        array_push(&runs, timed);
    }
    for (size_t i = 0; runs.items && i < profile->tallies.count; i++) {
        const struct tally *tally = &profile->tallies.items[i];
        amount_add(&runs.items[tally->run].sampled, tally->amount);
        runs.items[tally->run].ns[WHOLE] += tally->amount.ns;
    }
    array_sort(&runs, faster_first, NULL);
    return runs;
}

/* The mean of the first runs, and the variance of one of them. */
static struct estimate summarise(const run_array *runs, size_t count, enum figure figure)
{
    struct estimate summary = {.freedom = count > 1 ? (double)count - 1 : 0};

    for (size_t i = 0; i < count; i++)
        summary.value += runs->items[i].ns[figure] / (double)count;
    for (size_t i = 0; count > 1 && i < count; i++)
        summary.variance += pow(runs->items[i].ns[figure] - summary.value, 2) / summary.freedom;
    return summary;
}

/* A neighbour can only slow a run down, so only the slowest are suspect. */
static struct run_side drop_outliers(run_array *runs)
{
    struct run_side side = {.batch_of_run = allocate(runs->count, sizeof(int))};
    const size_t trusted = runs->count - runs->count / RUNS_PER_OUTLIER;
    const struct estimate usual = summarise(runs, trusted, WHOLE);
    const double limit =
        fmax(OUTLIER_FACTOR * usual.value, usual.value + OUTLIER_DEVIATIONS * sqrt(usual.variance));

    FOR_EACH (run, runs) {
        const bool is_outlier = run >= runs->items + trusted && run->ns[WHOLE] > limit && limit > 0;
        side.batch_of_run[run->id] = is_outlier ? NO_BATCH : side.count++ % MAX_SLICES;
        side.outliers += is_outlier;
    }
    runs->count = (size_t)side.count;
    return side;
}

/* Of the mean time. The weights add up to the clock's time, so chance decides only which samples
 * pass the filters, and whether there is one more at the end. */
static double sampling_variance(const struct profile *profile, const run_array *runs)
{
    const double passing = profile->read_ns > 0 ? fmin(1, profile->total.ns / profile->read_ns) : 0;
    double variance = 0;

    FOR_EACH (run, runs) {
        if (run->sampled.samples > 0)
            variance += run->sampled.squares * (1 - passing + 1 / run->sampled.samples) /
                        pow((double)runs->count, 2);
    }
    return variance;
}

/* From the variance of a run to that of a side's mean. A lone run is taken to vary as the other
 * side's do, in proportion. */
static struct estimate mean_of(struct estimate own, struct estimate other, bool were_in_turn)
{
    const double weight = 1 / (own.freedom + 1) + (were_in_turn ? 0 : SERIES_DRIFT / 2);

    if (own.freedom > 0)
        return (struct estimate){own.value, weight * own.variance, own.freedom};
    if (other.freedom == 0 || other.value == 0)
        return (struct estimate){own.value, 0, AMPLE_FREEDOM};
    return (struct estimate){own.value, weight * other.variance * pow(own.value / other.value, 2),
                             other.freedom};
}

static struct shift compare_figure(const run_array runs[SIDES], enum figure figure,
                                   bool were_in_turn)
{
    const struct estimate before = summarise(&runs[BEFORE], runs[BEFORE].count, figure);
    const struct estimate after = summarise(&runs[AFTER], runs[AFTER].count, figure);

    return (struct shift){before.value, after.value,
                          noise_limit(mean_of(before, after, were_in_turn),
                                      mean_of(after, before, were_in_turn), Z_95)};
}

struct run_times run_times_of(const struct profile *const profiles[SIDES])
{
    const bool with_unsampled = counts_unsampled_time(profiles);
    struct run_times times = {.were_in_turn =
                                  profiles[BEFORE]->start_ns && profiles[AFTER]->start_ns &&
                                  MAX(profiles[BEFORE]->start_ns, profiles[AFTER]->start_ns) <
                                      MIN(profiles[BEFORE]->end_ns, profiles[AFTER]->end_ns)};
    run_array runs[SIDES];
    double sampling = 0;

    for (enum side side = BEFORE; side < SIDES; side++) {
        runs[side] = time_runs(profiles[side], with_unsampled);
        times.sides[side] = drop_outliers(&runs[side]);
        sampling += sampling_variance(profiles[side], &runs[side]);
    }
    times.whole = compare_figure(runs, WHOLE, times.were_in_turn);
    times.whole.noise = fmax(times.whole.noise, Z_95 * sqrt(sampling));
    times.unsampled = compare_figure(runs, UNSAMPLED, times.were_in_turn);
    times.elapsed = compare_figure(runs, ELAPSED, times.were_in_turn);
    times.spread = times.whole.noise / Z_95 / fmax(1, (times.whole.before + times.whole.after) / 2);
    array_free(&runs[BEFORE]);
    array_free(&runs[AFTER]);
    return times;
}

void run_times_free(struct run_times *times)
{
    free(times->sides[BEFORE].batch_of_run);
    free(times->sides[AFTER].batch_of_run);
}
