#include "model/comparison.h"

#include <math.h>
#include <string.h>

#include "format/sink.h"
#include "model/noise.h"

/* The chance that two runs of one program show any real change at all. */
static const double FALSE_ALARM_CHANCE = 0.01;

/* Shares nearer than this to 0 or 1 hardly vary, and do not count as chances of a false alarm. */
static const double STEADY_SHARE = 0.01;

enum { BEFORE, AFTER, SIDES };

struct row {
    const char *name;
    const struct function *function;
    struct estimate estimates[SIDES][MEASURES];
};

struct comparer {
    const struct profile *profiles[SIDES];
    uint32_t *row_of_function[SIDES];
    struct text_pool names;
    TABLE(struct row) rows;
};

struct row_history {
    struct series measures[MEASURES];
    const struct tally *last_counted; /* so that recursion counts once */
};

static void add_rows(struct comparer *comparer, int side)
{
    const struct profile *profile = comparer->profiles[side];
    uint32_t *rows = comparer->row_of_function[side] =
        allocate(profile->functions.count, sizeof *rows);

    FOR_EACH (function, &profile->functions) {
        const struct row row = {.name =
                                    pool_intern(&comparer->names, bytes_of_text(function->name)),
                                .function = function};
        *rows++ = table_intern(&comparer->rows, &row, name);
    }
}

static void estimate_shares(struct comparer *comparer, int side)
{
    const struct profile *profile = comparer->profiles[side];
    struct row_history *histories = allocate(comparer->rows.count, sizeof *histories);
    struct series whole = {0};
    id_array frames = {0};

    FOR_EACH (tally, &profile->tallies) {
        whole.ns[tally->slice] += tally->amount.ns;
        profile_frames(profile, tally->stack, &frames);
        FOR_EACH (frame, &frames) {
            const uint32_t function = profile->frames.items[*frame].function;
            struct row_history *history = &histories[comparer->row_of_function[side][function]];
            if (frame == frames.items)
                history->measures[MEASURE_SELF].ns[tally->slice] += tally->amount.ns;
            if (history->last_counted != tally)
                history->measures[MEASURE_TOTAL].ns[tally->slice] += tally->amount.ns;
            history->last_counted = tally;
        }
    }
    for (size_t id = 0; id < comparer->rows.count; id++) {
        for (int measure = 0; measure < MEASURES; measure++)
            comparer->rows.items[id].estimates[side][measure] =
                noise_estimate(profile, &histories[id].measures[measure], &whole);
    }
    array_free(&frames);
    free(histories);
}

/* The more shares are compared, the further one of them strays by chance (Bonferroni). */
static double deviations_needed(const struct comparer *comparer)
{
    double chances = 1;

    FOR_EACH (row, &comparer->rows) {
        for (int measure = 0; measure < MEASURES; measure++) {
            const double share =
                (row->estimates[BEFORE][measure].share + row->estimates[AFTER][measure].share) / 2;
            chances += share > STEADY_SHARE && share < 1 - STEADY_SHARE;
        }
    }
    return noise_normal_quantile(FALSE_ALARM_CHANCE / chances);
}

static struct change change_of(const struct row *row, double deviations)
{
    struct change change = {.name = row->function->name, .function = row->function};

    for (int measure = 0; measure < MEASURES; measure++) {
        const struct estimate before = row->estimates[BEFORE][measure];
        const struct estimate after = row->estimates[AFTER][measure];
        change.shifts[measure] =
            (struct shift){100 * before.share, 100 * after.share,
                           100 * fmin(1, noise_limit(before, after, deviations))};
    }
    return change;
}

change_array compare_profiles(const struct profile *before, const struct profile *after)
{
    struct comparer comparer = {.profiles = {before, after}};
    change_array changes = {0};

    add_rows(&comparer, AFTER);
    add_rows(&comparer, BEFORE);
    estimate_shares(&comparer, BEFORE);
    estimate_shares(&comparer, AFTER);

    const double deviations = deviations_needed(&comparer);
    FOR_EACH (row, &comparer.rows) {
        const struct change change = change_of(row, deviations);
        if (change.shifts[MEASURE_TOTAL].before + change.shifts[MEASURE_TOTAL].after > 0)
            array_push(&changes, change);
    }
    free(comparer.row_of_function[BEFORE]);
    free(comparer.row_of_function[AFTER]);
    table_free(&comparer.rows);
    pool_free(&comparer.names);
    changes_sort(&changes, MEASURE_TOTAL);
    return changes;
}

static int larger_change_first(const void *a, const void *b, void *measure)
{
    const struct change *first = a, *second = b;
    const int order = ORDER(fabs(shift_points(second->shifts[*(enum measure *)measure])),
                            fabs(shift_points(first->shifts[*(enum measure *)measure])));

    return order ? order : strcmp(first->name, second->name);
}

void changes_sort(change_array *changes, enum measure measure)
{
    array_sort(changes, larger_change_first, &measure);
}
