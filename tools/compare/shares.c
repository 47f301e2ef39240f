#include "compare/shares.h"

/* Shares nearer than this to 0 or 1 hardly vary, and do not count as chances of a false alarm. */
static const double STEADY_SHARE = 0.01;

/* With this many runs, how they differ from each other is the best measure of noise. */
enum { ENOUGH_RUNS = 5 };

struct row_estimates {
    struct estimate sides[SIDES][MEASURES];
};

/* What is left if samples are independent. Agresti and Caffo's two extra samples keep it above 0.
 */
static double sampling_variance(struct amount whole, double share)
{
    const double samples =
        whole.squares > 0 ? whole.value * whole.value / whole.squares : whole.samples;
    const double pulled = (share * samples + 1) / (samples + 2);

    return pulled * (1 - pulled) / (samples + 2);
}

static struct estimate estimate_share(const struct series *part, const struct series *whole,
                                      bool is_by_run)
{
    struct estimate estimate =
        is_by_run ? noise_between_runs(part, whole) : noise_between_slices(part, whole);

    /* Events differ in weight, and some are certain. */
    const double least = whole->sum.grain > 0
                             ? pow(amount_margin(part->sum, whole->sum) / 100 / Z_95, 2)
                             : sampling_variance(whole->sum, estimate.value);

    estimate.variance = fmax(estimate.variance, least);
    estimate.freedom += is_by_run ? FLOOR_FREEDOM : 0;
    return estimate;
}

static void estimate_side(const struct pairing *pairing, enum side side, struct row_estimates *rows)
{
    const struct profile *profile = pairing->profiles[side];
    const bool is_by_run = profile->runs.count >= ENOUGH_RUNS || profile_is_of_heap(profile) ||
                           profile->recording.has_untimed_samples;
    int *batches = allocate(profile->runs.count, sizeof *batches);

    for (size_t run = 0; run < profile->runs.count; run++)
        batches[run] = (int)(run % MAX_SLICES);
    struct histories histories = pairing_histories(pairing, side, is_by_run ? batches : NULL);
    for (size_t id = 0; id < pairing->rows.count; id++) {
        for (enum measure measure = 0; measure < MEASURES; measure++)
            rows[id].sides[side][measure] =
                estimate_share(histories_get(&histories, id, measure), &histories.whole, is_by_run);
    }
    histories_free(&histories);
    free(batches);
}

static double count_chances(const struct row_estimates *rows, size_t count)
{
    double chances = 1;

    for (const struct row_estimates *row = rows; row < rows + count; row++) {
        for (int measure = 0; measure < MEASURES; measure++) {
            const double share =
                (row->sides[BEFORE][measure].value + row->sides[AFTER][measure].value) / 2;
            chances += share > STEADY_SHARE && share < 1 - STEADY_SHARE;
        }
    }
    return chances;
}

void shares_compare(struct pairing *pairing)
{
    struct row_estimates *rows = allocate(pairing->rows.count, sizeof *rows);

    estimate_side(pairing, BEFORE, rows);
    estimate_side(pairing, AFTER, rows);
    const double deviations = noise_deviations_among(count_chances(rows, pairing->rows.count));
    for (size_t id = 0; id < pairing->rows.count; id++) {
        struct change *change = &pairing->rows.items[id];
        for (int measure = 0; measure < MEASURES; measure++) {
            const struct estimate before = rows[id].sides[BEFORE][measure];
            const struct estimate after = rows[id].sides[AFTER][measure];
            const double limit = change->is_unmatched ? 1 : noise_limit(before, after, deviations);
            change->shares[measure] = (struct shift){
                100 * fmin(1, before.value), 100 * fmin(1, after.value), 100 * fmin(1, limit)};
        }
    }
    free(rows);
}
