#include "model/comparison.h"

#include <string.h>

#include "model/shares.h"
#include "model/timing.h"

static const char *time_obstacle(const struct profile *before, const struct profile *after)
{
    if (before->has_bare_counts != after->has_bare_counts)
        return "one side has only counts, which do not say how much time they stand for";
    if (before->is_wall_clock != after->is_wall_clock)
        return "one side is on the wall clock, and the other has CPU time";
    return NULL;
}

static struct shift sum_causes(const struct diff *diff)
{
    struct shift sum = {diff->runs.whole.before, diff->runs.whole.before, 0};

    FOR_EACH (cause, &diff->causes) {
        const struct shift time = diff->pairing.rows.items[cause->row].times[cause->measure];
        /* The noise of a cause, but for its allowance for drift, which is out of `ns` already. */
        const double noise = time.noise - drift_allowance(diff->drift, cause->ns) * time.before;
        sum.after += cause->ns / diff->drift.factor;
        sum.noise = hypot(sum.noise, fmax(0, noise) / diff->drift.factor);
    }
    return sum;
}

struct diff diff_of(const struct profile *before, const struct profile *after)
{
    struct diff diff = {.before = before,
                        .after = after,
                        .titles = {before->source, after->source},
                        .time_obstacle = time_obstacle(before, after),
                        .pairing = pairing_of(before, after),
                        .drift = {.factor = 1}};

    shares_compare(&diff.pairing);
    diff.runs = run_times_of(diff.pairing.profiles);
    if (diff.time_obstacle)
        return diff;
    diff.drift = drift_of(&diff.pairing, &diff.runs);
    timing_compare(&diff.pairing, &diff.runs, diff.drift);
    diff.causes = causes_of(&diff.pairing, &diff.runs, diff.drift);
    diff.explained = sum_causes(&diff);
    return diff;
}

void diff_free(struct diff *diff)
{
    pairing_free(&diff->pairing);
    run_times_free(&diff->runs);
    array_free(&diff->causes);
}

enum verdict diff_verdict(const struct diff *diff, double *percent)
{
    const struct shift whole = diff->runs.whole;
    const double change = shift_change(whole), explained = shift_change(diff->explained);

    *percent = shift_percent(whole);
    if (diff->time_obstacle)
        return VERDICT_NONE;
    if (run_times_are_single(&diff->runs))
        return VERDICT_MEASURED;
    if (shift_is_real(whole))
        return VERDICT_REAL;
    if (!shift_is_real(diff->explained) || fabs(explained - change) > whole.noise)
        return VERDICT_NONE;
    *percent = shift_percent(diff->explained);
    return VERDICT_PROBABLE;
}

struct ranking {
    const struct change *rows;
    enum quantity quantity;
    enum measure measure;
};

static int larger_change_first(const void *a, const void *b, void *context)
{
    const struct ranking *ranking = context;
    const struct change *first = &ranking->rows[*(const unsigned *)a];
    const struct change *second = &ranking->rows[*(const unsigned *)b];
    const int order =
        ORDER(fabs(shift_change(change_shift(second, ranking->quantity, ranking->measure))),
              fabs(shift_change(change_shift(first, ranking->quantity, ranking->measure))));

    return order ? order : strcmp(first->name, second->name);
}

id_array diff_ranking(const struct diff *diff, enum quantity quantity, enum measure measure)
{
    struct ranking ranking = {diff->pairing.rows.items, quantity, measure};
    id_array rows = {0};

    for (unsigned id = 0; id < diff->pairing.rows.count; id++) {
        const struct shift share = ranking.rows[id].shares[MEASURE_TOTAL];
        if (share.before + share.after > 0)
            array_push(&rows, id);
    }
    array_sort(&rows, larger_change_first, &ranking);
    return rows;
}
