#include "compare/comparison.h"

#include <stdio.h>
#include <string.h>

#include "compare/shares.h"
#include "compare/timing.h"

/* CPU time leads unless its change is less than this much of elapsed time's. */
static const double LEADING_PART = 0.5;

/* A filter chooses samples, and elapsed time belongs to the run as a whole. */
static struct basis basis_of(const struct diff *diff, enum ground ground)
{
    if (ground != ON_ALL)
        return (struct basis){{ground == ON_CPU ? FIGURE_CPU : FIGURE_ELAPSED}, 1};
    if (!diff->likeness.is_complete || diff->after->totals.is_filtered ||
        !metric_is_clock(&diff->after->metric))
        return (struct basis){{FIGURE_SAMPLED}, 1};
    return diff->after->metric.kind == METRIC_WALL
               ? (struct basis){{FIGURE_ELAPSED}, 1}
               : (struct basis){{FIGURE_SAMPLED, FIGURE_ELAPSED}, 2};
}

/* The whole run, if only the causes had changed. */
static struct shift sum_causes(const struct diff *diff)
{
    const double before = diff->runs.figures[FIGURE_SAMPLED].before;
    struct shift sum = {before, before, 0};

    FOR_EACH (cause, &diff->causes) {
        const struct shift time = diff->pairing.rows.items[cause->row].times[cause->measure];
        /* The noise of a cause, but for its allowance for drift, which is out of `value` already.
         */
        const double noise = time.noise - drift_allowance(diff->drift, cause->value) * time.before;
        sum.after += cause->value / diff->drift.factor;
        sum.noise = hypot(sum.noise, fmax(0, noise) / diff->drift.factor);
    }
    return sum;
}

static struct verdict judge(const struct diff *diff, enum figure figure,
                            struct diff_options options)
{
    const struct shift whole = diff->runs.figures[figure], explained = sum_causes(diff);
    const bool is_of_rows = figure == FIGURE_SAMPLED ||
                            (figure == FIGURE_CPU && diff->after->metric.kind != METRIC_WALL);
    const struct verdict verdict = {figure,
                                    run_times_are_single(&diff->runs) ? VERDICT_MEASURED
                                    : shift_is_real(whole)            ? VERDICT_REAL
                                                                      : VERDICT_NONE,
                                    shift_percent(whole),
                                    shift_is_real(whole) ? ORDER(whole.after, whole.before) : 0};

    if (verdict.certainty != VERDICT_NONE)
        return verdict;
    if (options.has_gate && verdict.percent > options.gate_percent &&
        shift_change(whole) > diff->runs.growth_noise[figure])
        return (struct verdict){figure, VERDICT_SUSPECT, verdict.percent, 1};
    if (!is_of_rows || !shift_is_real(explained) ||
        fabs(shift_change(explained) - shift_change(whole)) > whole.noise)
        return verdict;
    return (struct verdict){figure, VERDICT_PROBABLE, shift_percent(explained),
                            ORDER(explained.after, explained.before)};
}

static bool elapsed_leads(const struct diff *diff, struct verdict cpu, struct verdict elapsed)
{
    const struct shift cpu_time = diff->runs.figures[cpu.figure];
    const struct shift elapsed_time = diff->runs.figures[elapsed.figure];

    if (cpu.direction != elapsed.direction)
        return elapsed.direction != 0;
    if (cpu.direction == 0)
        return cpu_time.before < LEADING_PART * elapsed_time.before;
    if (cpu.certainty != elapsed.certainty)
        return elapsed.certainty > cpu.certainty;
    return fabs(shift_change(cpu_time)) < LEADING_PART * fabs(shift_change(elapsed_time));
}

void diff_obstruct(struct diff *diff, const char *obstacle)
{
    snprintf(diff->likeness.obstacle, sizeof diff->likeness.obstacle, "%s", obstacle);
    diff->verdict = diff->second = (struct verdict){0};
}

struct diff diff_of(const struct profile *before, const struct profile *after,
                    struct diff_options options)
{
    struct diff diff = {.before = before,
                        .after = after,
                        .titles = {before->recording.source, after->recording.source},
                        .pairing = pairing_of(before, after),
                        .drift = {.factor = 1}};

    diff.likeness = likeness_of(diff.pairing.profiles, options.ignores_failure);
    if (options.ground == ON_ELAPSED && !diff.likeness.is_complete && !diff_obstacle(&diff))
        diff_obstruct(&diff, "elapsed time needs sampler's own profiles of complete runs");
    if (options.ground != ON_ALL && after->metric.kind == METRIC_OTHER && !diff_obstacle(&diff))
        diff_obstruct(&diff, "--on needs profiles of CPU or wall time");
    const struct basis basis = basis_of(&diff, options.ground);
    shares_compare(&diff.pairing);
    diff.runs = run_times_of(diff.pairing.profiles, basis);
    if (diff_obstacle(&diff))
        return diff;
    if (metric_is_time(&after->metric) && !profile_is_of_events(after))
        diff.drift = drift_of(&diff.pairing, &diff.runs);
    timing_compare(&diff.pairing, &diff.runs, diff.drift);
    diff.causes = causes_of(&diff.pairing, &diff.runs, diff.drift);

    const struct verdict first = judge(&diff, basis.figures[0], options);
    const struct verdict last = judge(&diff, basis.figures[basis.count - 1], options);
    const bool is_swapped = elapsed_leads(&diff, first, last);
    diff.verdict = is_swapped ? last : first;
    diff.second = is_swapped ? first : last;
    return diff;
}

void diff_free(struct diff *diff)
{
    pairing_free(&diff->pairing);
    run_times_free(&diff->runs);
    array_free(&diff->causes);
}

/* All that the sort looks at, since rows are large and far apart. */
struct rank {
    double change;
    const char *name;
    unsigned row;
};

static int larger_change_first(const void *a, const void *b, void *unused)
{
    const struct rank *first = a, *second = b;
    const int order = ORDER(second->change, first->change);

    (void)unused;
    return order ? order : strcmp(first->name, second->name);
}

id_array diff_ranking(const struct diff *diff, enum quantity quantity, enum measure measure)
{
    ARRAY(struct rank) ranks = {0};
    id_array rows = {0};

    for (unsigned id = 0; id < diff->pairing.rows.count; id++) {
        const struct change *row = &diff->pairing.rows.items[id];
        const struct shift share = row->shares[MEASURE_TOTAL];
        const double change = fabs(shift_change(change_shift(row, quantity, measure)));
        if (share.before + share.after > 0)
            array_push(&ranks, (struct rank){change, row->function->name, id});
    }
    array_sort(&ranks, larger_change_first, NULL);
    FOR_EACH (rank, &ranks)
        array_push(&rows, rank->row);
    array_free(&ranks);
    return rows;
}
