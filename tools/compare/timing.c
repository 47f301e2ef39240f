#include "compare/timing.h"

/* How far an untouched function strays from the rest on one side, as a fraction of its time: by
 * memory layout, by what a neighbour does to one run, and for each unit of drift. */
static const double LAYOUT_STRAY = 0.015, LONE_STRAY = 0.04, DRIFT_STRAY = 0.2;

/* With fewer samples than this, a figure is no chance of a false alarm. */
enum { FEWEST_SAMPLES = 10 };

struct timed {
    struct estimate seen; /* with the variance that the profile shows */
    struct amount sum;
};

struct row_times {
    struct timed sides[SIDES][MEASURES];
};

static struct estimate scaled(struct estimate estimate, double factor)
{
    return (struct estimate){estimate.value * factor, estimate.variance * factor * factor,
                             estimate.freedom};
}

/* A run that is slow throughout adds nothing to the variance against the rest. Where there is
 * hardly any rest, the plain variance is the smaller. */
static struct estimate time_among_runs(const struct series *part, const struct series *whole,
                                       const struct series *runs)
{
    struct estimate time = noise_between_runs(part, runs);
    const struct estimate share = noise_between_runs(part, whole);

    if (share.value < 1 && share.variance > 0)
        time.variance =
            fmin(time.variance,
                 scaled(share, whole->sum.value / runs->sum.value / (1 - share.value)).variance);
    time.freedom += FLOOR_FREEDOM;
    return time;
}

static void time_side(const struct pairing *pairing, enum side side, const struct run_side *runs,
                      struct row_times *rows)
{
    const bool is_by_run = runs->count > 1 || profile_is_of_events(pairing->profiles[side]) ||
                           pairing->profiles[side]->recording.has_untimed_samples;
    struct histories histories =
        pairing_histories(pairing, side, is_by_run ? runs->batch_of_run : NULL);
    const struct series *whole = &histories.whole;
    struct series counts = {0};

    for (int run = 0; run < runs->count; run++)
        series_add(&counts, run % MAX_SLICES, (struct amount){.value = 1});
    for (size_t id = 0; id < pairing->rows.count; id++) {
        for (enum measure measure = 0; measure < MEASURES; measure++) {
            const struct series *part = histories_get(&histories, id, measure);
            rows[id].sides[side][measure] = (struct timed){
                is_by_run ? time_among_runs(part, whole, &counts)
                          : scaled(noise_beyond_pattern(part, whole), whole->sum.value),
                part->sum};
        }
    }
    histories_free(&histories);
}

static double count_chances(const struct row_times *rows, size_t count)
{
    double chances = 0;

    for (const struct row_times *row = rows; row < rows + count; row++) {
        for (int measure = 0; measure < MEASURES; measure++)
            chances +=
                row->sides[BEFORE][measure].sum.samples + row->sides[AFTER][measure].sum.samples >=
                FEWEST_SAMPLES;
    }
    return chances;
}

/* What there is even if the profile shows none. A side is given one more sample, like those of
 * both, since it may have none by chance. */
static double least_variance(const struct timed *own, const struct timed *other,
                             const struct run_times *times, enum side side, struct drift drift)
{
    const double one_more = fmax((own->sum.squares + other->sum.squares) /
                                     fmax(1, own->sum.samples + other->sum.samples),
                                 pow(fmax(own->sum.grain, other->sum.grain), 2));
    const int runs = times->sides[side].count;
    const double count = fmax(1, runs);
    const double stray = times->are_repeatable
                             ? 0
                             : hypot(runs > 1 ? LAYOUT_STRAY : LONE_STRAY,
                                     DRIFT_STRAY * fmin(fabs(log(drift.factor)), 2 * drift.usual));

    return (own->sum.squares + one_more) / (count * count) + pow(stray * own->seen.value, 2);
}

static struct shift shift_of(const struct timed *before, const struct timed *after,
                             const struct run_times *runs, struct drift drift, double deviations)
{
    const double least = least_variance(before, after, runs, BEFORE, drift) +
                         least_variance(after, before, runs, AFTER, drift);
    const double chance =
        fmax(noise_limit(before->seen, after->seen, deviations), deviations * sqrt(least));
    struct shift shift = {before->seen.value, after->seen.value, 0};

    shift.noise = hypot(chance, deviations * drift.error * fmin(shift.before, shift.after)) +
                  drift_allowance(drift, shift_change(shift)) * shift.before;
    /* No drift makes a function vanish. */
    if (shift.after == 0)
        shift.noise = chance;
    return shift;
}

void timing_compare(struct pairing *pairing, const struct run_times *runs, struct drift drift)
{
    struct row_times *rows = allocate(pairing->rows.count, sizeof *rows);

    time_side(pairing, BEFORE, &runs->sides[BEFORE], rows);
    time_side(pairing, AFTER, &runs->sides[AFTER], rows);
    const double deviations = noise_deviations_among(count_chances(rows, pairing->rows.count));
    for (size_t id = 0; id < pairing->rows.count; id++) {
        struct change *change = &pairing->rows.items[id];
        for (int measure = 0; measure < MEASURES; measure++) {
            struct shift *time = &change->times[measure];
            *time = shift_of(&rows[id].sides[BEFORE][measure], &rows[id].sides[AFTER][measure],
                             runs, drift, deviations);
            if (change->is_unmatched)
                time->noise = fmax(time->noise, fmax(time->before, time->after));
        }
    }
    free(rows);
}
