#include "compare/run_times.h"

#include <sys/param.h>

#include "analysis/unsampled.h"
#include "compare/likeness.h"

/* An outlier is slower than the faster runs by all three of these. */
static const double OUTLIER_FACTOR = 1.25, OUTLIER_DEVIATIONS = 6, OUTLIER_NS = 20e6;

/* A run this much slower than all the others is not put down to a busy neighbour. */
static const double SPIKE_FACTOR = 1.5;

/* Runs that follow each other are more alike than runs a minute apart, so between two series there
 * is drift that no number of runs averages out. Its variance, in those of one run. */
static const double SERIES_DRIFT = 0.5;

/* The least noise in elapsed time, as a fraction of it; and with one run a side, which shows none.
 */
static const double ELAPSED_NOISE = 0.005, LONE_ELAPSED_NOISE = 0.03, LONE_ELAPSED_NOISE_NS = 5e6;

static const double FALSE_VERDICT_CHANCE = 0.05;

/* Of a growth that is not there. It leaves room for the verdicts that rest on single functions. */
static const double FALSE_GROWTH_CHANCE = 0.045;

/* Pairing halves the degrees of freedom, which costs fewer pairs more than it gains. */
enum { RUNS_PER_OUTLIER = 5, FEWEST_PAIRS = 5 };

struct timed_run {
    uint32_t id;
    uint64_t start_ns;
    double value[FIGURES];
    struct amount sampled;
    bool is_outlier;
};

typedef ARRAY(struct timed_run) run_array;

/* A filter cannot tell whose it is, and another profiler's file does not have it. */
static bool counts_unsampled_time(const struct profile *const profiles[SIDES])
{
    bool is_notable = false;

    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct profile *profile = profiles[side];
        if (profile->totals.is_filtered || profile->metric.kind != METRIC_CPU ||
            profile->recording.has_untimed_samples)
            return false;
        const struct unsampled unsampled = unsampled_of(profile);
        is_notable |= unsampled_is_notable(&unsampled);
    }
    return is_notable;
}

static run_array time_runs(const struct profile *profile, bool with_unsampled)
{
    struct root *roots = roots_of(profile);
    run_array runs = {0};

    FOR_EACH (run, &profile->runs) {
        const struct root root = roots[runs.count];
        const double unsampled =
            with_unsampled ? unsampled_of_run(profile, run->recorded_id).ns : 0;
        const uint64_t elapsed = root.first->start_ns ? root.last->end_ns - root.first->start_ns
                                 : run->start_ns      ? run->end_ns - run->start_ns
                                                      : 0;
        const struct timed_run timed = {
            .id = (uint32_t)runs.count,
            .start_ns = run->start_ns,
            .value = {unsampled, unsampled, (double)elapsed, unsampled}};
        array_push(&runs, timed);
    }
    for (size_t i = 0; runs.items && i < profile->tallies.count; i++) {
        const struct tally *tally = &profile->tallies.items[i];
        struct timed_run *run = &runs.items[tally->run];
        amount_add(&run->sampled, tally->amount);
        run->value[FIGURE_SAMPLED] += tally->amount.value;
        run->value[FIGURE_CPU] += tally->amount.value - tally->amount.waiting;
    }
    free(roots);
    return runs;
}

/* The mean of the first runs, and the variance of one of them. */
static struct estimate summarise(const run_array *runs, size_t count, enum figure figure)
{
    struct estimate summary = {.freedom = count > 1 ? (double)count - 1 : 0};

    for (size_t i = 0; i < count; i++)
        summary.value += runs->items[i].value[figure] / (double)count;
    for (size_t i = 0; count > 1 && i < count; i++)
        summary.variance += pow(runs->items[i].value[figure] - summary.value, 2) / summary.freedom;
    return summary;
}

static int faster_first(const void *a, const void *b, void *figure)
{
    return ORDER(((const struct timed_run *)a)->value[*(enum figure *)figure],
                 ((const struct timed_run *)b)->value[*(enum figure *)figure]);
}

static int outliers_last(const void *a, const void *b, void *unused)
{
    const struct timed_run *first = a, *second = b;

    (void)unused;
    return first->is_outlier != second->is_outlier ? ORDER(first->is_outlier, second->is_outlier)
                                                   : ORDER(first->id, second->id);
}

static int earlier_first(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ORDER(((const struct timed_run *)a)->start_ns, ((const struct timed_run *)b)->start_ns);
}

static size_t trusted_count(const run_array *runs)
{
    return runs->count - runs->count / RUNS_PER_OUTLIER;
}

/* A neighbour can only slow a run down, so only the slowest are suspect. Puts them last, and gives
 * their number. */
static size_t find_outliers(run_array *runs, struct basis basis, const struct metric *metric)
{
    const size_t trusted = trusted_count(runs);
    size_t count = 0;

    for (enum figure *figure = basis.figures; figure < basis.figures + basis.count; figure++) {
        array_sort(runs, faster_first, figure);
        const struct estimate usual = summarise(runs, trusted, *figure);
        const double limit = fmax(OUTLIER_FACTOR * usual.value,
                                  usual.value + fmax(OUTLIER_NS / metric_ns_per_unit(metric),
                                                     OUTLIER_DEVIATIONS * sqrt(usual.variance)));
        for (size_t i = runs->count; i > trusted && count < runs->count - trusted; i--) {
            struct timed_run *run = &runs->items[i - 1];
            if (metric_is_time(metric) && !run->is_outlier && run->value[*figure] > limit) {
                run->is_outlier = true;
                count++;
            }
        }
    }
    array_sort(runs, outliers_last, NULL);
    return count;
}

static void find_spike(struct spike *spike, const struct profile *after, run_array runs[SIDES],
                       enum figure figure)
{
    if (runs[BEFORE].count == 0 || runs[AFTER].count < 2)
        return;
    array_sort(&runs[BEFORE], faster_first, &figure);
    array_sort(&runs[AFTER], faster_first, &figure);
    const struct timed_run *slowest = &runs[AFTER].items[runs[AFTER].count - 1];
    const double usual = fmax(runs[BEFORE].items[runs[BEFORE].count - 1].value[figure],
                              runs[AFTER].items[(runs[AFTER].count - 1) / 2].value[figure]);
    const double factor = slowest->value[figure] / fmax(1, usual);
    const struct shift means = {summarise(&runs[BEFORE], runs[BEFORE].count, figure).value,
                                summarise(&runs[AFTER], runs[AFTER].count, figure).value, 0};

    if (factor > SPIKE_FACTOR &&
        slowest->value[figure] > usual + OUTLIER_NS / metric_ns_per_unit(&after->metric) &&
        shift_percent(means) > spike->mean_percent)
        *spike =
            (struct spike){after->runs.items[slowest->id].source, factor, shift_percent(means)};
}

/* Of the mean time. The weights add up to the clock's time, so chance decides only which samples
 * pass the filters, and whether there is one more at the end. Events are all left to chance. */
static double sampling_variance(const struct profile *profile, const run_array *runs)
{
    const double passing = profile->totals.unfiltered > 0
                               ? fmin(1, profile->totals.all.value / profile->totals.unfiltered)
                               : 0;
    double variance = 0;

    if (profile->metric.kind == METRIC_OTHER && !profile->recording.has_untimed_samples)
        return pow(amount_value_margin(profile->totals.all, profile->totals.all) / Z_95 /
                       fmax(1, (double)runs->count),
                   2);
    /* With no period, nothing says that such a total is an estimate. */
    if (!metric_is_time(&profile->metric) && profile->metric.period == 0)
        return 0;
    FOR_EACH (run, runs) {
        const double own = run->sampled.samples > 0
                               ? run->sampled.squares * (1 - passing + 1 / run->sampled.samples)
                               : pow(profile->metric.period, 2);
        variance += own / pow((double)runs->count, 2);
    }
    return variance;
}

/* From the variance of a run to that of a side's mean. */
static double weight_of(struct estimate runs, bool were_in_turn)
{
    return 1 / (runs.freedom + 1) + (were_in_turn ? 0 : SERIES_DRIFT / 2);
}

static bool are_paired(const struct run_times *times)
{
    const struct run_side *before = &times->sides[BEFORE], *after = &times->sides[AFTER];

    return times->were_in_turn && before->count == after->count && before->count >= FEWEST_PAIRS &&
           before->outliers + after->outliers == 0;
}

/* The machine was much the same for both runs of a pair, so its drift drops out. */
static double noise_of_pairs(const run_array runs[SIDES], enum figure figure, double change,
                             double chance)
{
    const size_t pairs = runs[BEFORE].count;
    struct estimate mean = {.value = change, .freedom = (double)pairs - 1};

    for (size_t i = 0; i < pairs; i++) {
        const double own = runs[AFTER].items[i].value[figure] - runs[BEFORE].items[i].value[figure];
        mean.variance += pow(own - change, 2) / mean.freedom / (double)pairs;
    }
    return noise_limit_of_mean(mean, chance);
}

static struct shift compare_figure(const struct run_times *times, const run_array runs[SIDES],
                                   enum figure figure, double chance)
{
    struct estimate before = summarise(&runs[BEFORE], runs[BEFORE].count, figure);
    struct estimate after = summarise(&runs[AFTER], runs[AFTER].count, figure);
    const double weights[SIDES] = {weight_of(before, times->were_in_turn),
                                   weight_of(after, times->were_in_turn)};
    struct shift shift = {before.value, after.value, 0};

    if (are_paired(times)) {
        shift.noise = noise_of_pairs(runs, figure, shift_change(shift), chance);
    } else if (before.freedom > 0 && after.freedom > 0) {
        before.variance *= weights[BEFORE];
        after.variance *= weights[AFTER];
        shift.noise = noise_limit_of_means(before, after, chance);
    } else if (before.freedom + after.freedom > 0) {
        /* A lone run is taken to vary as the other side's do, and adds no degree of freedom. */
        struct estimate both = before.freedom > 0 ? before : after;
        both.variance *= weights[BEFORE] + weights[AFTER];
        shift.noise = noise_limit_of_mean(both, chance);
    }
    return shift;
}

/* Two figures are two chances of a false verdict, or nearer to one as they move together. */
static double count_chances(const run_array runs[SIDES], struct basis basis)
{
    double products = 0, squares[2] = {0}, freedom = 0;

    for (enum side side = BEFORE; side < SIDES && basis.count == 2; side++) {
        const struct estimate x = summarise(&runs[side], runs[side].count, basis.figures[0]);
        const struct estimate y = summarise(&runs[side], runs[side].count, basis.figures[1]);
        FOR_EACH (run, &runs[side])
            products +=
                (run->value[basis.figures[0]] - x.value) * (run->value[basis.figures[1]] - y.value);
        squares[0] += x.variance * x.freedom;
        squares[1] += y.variance * y.freedom;
        freedom += x.freedom;
    }
    if (freedom < 2 || squares[0] * squares[1] == 0)
        return basis.count;
    const double unexplained = 1 - products * products / (squares[0] * squares[1]);
    return 1 + sqrt(fmin(1, fmax(0, unexplained) * freedom / (freedom - 1)));
}

/* The least noise, however well the runs agree. */
static double least_noise(const struct profile *const profiles[SIDES], const run_array runs[SIDES],
                          enum figure figure, double before)
{
    if (figure != FIGURE_ELAPSED)
        return Z_95 * sqrt(sampling_variance(profiles[BEFORE], &runs[BEFORE]) +
                           sampling_variance(profiles[AFTER], &runs[AFTER]));
    if (runs[BEFORE].count < 2 && runs[AFTER].count < 2)
        return fmax(LONE_ELAPSED_NOISE * before, LONE_ELAPSED_NOISE_NS);
    return ELAPSED_NOISE * before;
}

static void compare_figures(struct run_times *times, const struct profile *const profiles[SIDES],
                            run_array runs[SIDES], struct basis basis)
{
    const double chances = count_chances(runs, basis);
    /* Between two series the drift is only guessed at, so they get no bolder test. */
    const double growth_chance = are_paired(times) ? 2 * FALSE_GROWTH_CHANCE : FALSE_VERDICT_CHANCE;

    for (enum side side = BEFORE; side < SIDES; side++)
        array_sort(&runs[side], earlier_first, NULL);
    for (enum figure figure = 0; figure < FIGURES; figure++) {
        struct shift shift = compare_figure(times, runs, figure, FALSE_VERDICT_CHANCE / chances);
        const double least = least_noise(profiles, runs, figure, shift.before);
        shift.noise = fmax(least, shift.noise);
        times->figures[figure] = shift;
        times->growth_noise[figure] =
            fmax(least, compare_figure(times, runs, figure, growth_chance / chances).noise);
    }
}

static bool has_grown(const struct run_times *times, struct basis basis)
{
    for (int i = 0; i < basis.count; i++) {
        const struct shift shift = times->figures[basis.figures[i]];
        if (shift_change(shift) > shift.noise)
            return true;
    }
    return false;
}

static void keep_runs(struct run_side *side, run_array *runs, size_t outliers)
{
    runs->count = (size_t)(side->count + side->outliers) - outliers;
    for (size_t i = 0; runs->items && i < runs->count + outliers; i++)
        side->batch_of_run[runs->items[i].id] = i < runs->count ? (int)(i % MAX_SLICES) : NO_BATCH;
    side->count = (int)runs->count;
    side->outliers = (int)outliers;
}

struct run_times run_times_of(const struct profile *const profiles[SIDES], struct basis basis)
{
    const bool with_unsampled = counts_unsampled_time(profiles);
    struct run_times times = {
        .are_repeatable = profile_is_of_heap(profiles[AFTER]),
        .were_in_turn =
            profiles[BEFORE]->recording.start_ns && profiles[AFTER]->recording.start_ns &&
            MAX(profiles[BEFORE]->recording.start_ns, profiles[AFTER]->recording.start_ns) <
                MIN(profiles[BEFORE]->recording.end_ns, profiles[AFTER]->recording.end_ns)};
    run_array runs[SIDES] = {time_runs(profiles[BEFORE], with_unsampled),
                             time_runs(profiles[AFTER], with_unsampled)};

    for (int i = 0; i < basis.count && metric_is_time(&profiles[AFTER]->metric); i++)
        find_spike(&times.spike, profiles[AFTER], runs, basis.figures[i]);
    for (enum side side = BEFORE; side < SIDES; side++) {
        times.sides[side] = (struct run_side){(int)runs[side].count, 0,
                                              allocate(runs[side].count + 1, sizeof(int))};
        keep_runs(&times.sides[side], &runs[side],
                  find_outliers(&runs[side], basis, &profiles[side]->metric));
    }
    compare_figures(&times, profiles, runs, basis);
    /* A slow run after may be the slowdown, so it is left out only if the rest show one too. */
    if (times.sides[AFTER].outliers > 0 && !has_grown(&times, basis)) {
        keep_runs(&times.sides[BEFORE], &runs[BEFORE], 0);
        keep_runs(&times.sides[AFTER], &runs[AFTER], 0);
        compare_figures(&times, profiles, runs, basis);
    }
    const struct shift sampled = times.figures[FIGURE_SAMPLED];
    times.spread = sampled.noise / Z_95 / fmax(1, (sampled.before + sampled.after) / 2);
    array_free(&runs[BEFORE]);
    array_free(&runs[AFTER]);
    return times;
}

void run_times_free(struct run_times *times)
{
    free(times->sides[BEFORE].batch_of_run);
    free(times->sides[AFTER].batch_of_run);
}
