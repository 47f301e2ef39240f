#include "compare/drift.h"

/* All factors here are logarithms. */

/* The drift to expect between two lone runs, and between two series beyond what they show. */
static const double LONE_DRIFT = 0.12, SERIES_DRIFT = 0.05, LEAST_DRIFT = 0.005;

/* Past this many times that, several runs a side have shown a change and not drift. */
static const double BELIEVABLE_DEVIATIONS = 3;
static const double MOST_DRIFT = 2.5;

/* A piece of code is touched with this chance, and then changes on this scale. */
static const double TOUCHED_CHANCE = 0.2, TOUCHED_SCALE = 0.7;

/* How unequally untouched code feels the drift. */
static const double UNEVENNESS = 0.03;

enum { OBSERVATION_FRAMES = 3, FEWEST_SAMPLES = 5, MOST_OBSERVATIONS = 500, STEPS = 500 };

/* The code that ends some stacks. Its callers count, since one helper may do everybody's work. */
struct observation {
    uint32_t rows[OBSERVATION_FRAMES];
    struct amount amounts[SIDES];
    double factor, variance;
};

typedef TABLE(struct observation) observation_table;

static void observe_side(observation_table *observations, const struct pairing *pairing,
                         enum side side, const int *batch_of_run)
{
    const struct profile *profile = pairing->profiles[side];
    id_array frames = {0};

    FOR_EACH (tally, &profile->tallies) {
        struct observation key = {0};
        bool is_unmatched = false;
        /* A wait takes as long on a slow machine. */
        if (batch_of_run[tally->run] == NO_BATCH || tally->amount.waiting > 0)
            continue;
        profile_frames(profile, tally->stack, &frames);
        for (size_t i = 0; i < OBSERVATION_FRAMES && i < frames.count; i++) {
            key.rows[i] = pairing_row(pairing, side, frames.items[i]);
            is_unmatched |= pairing->rows.items[key.rows[i]].is_unmatched;
        }
        if (!is_unmatched) {
            const uint32_t id = table_intern(observations, &key, rows);
            amount_add(&observations->items[id].amounts[side], tally->amount);
        }
    }
    array_free(&frames);
}

static int surest_first(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ORDER(((const struct observation *)a)->variance,
                 ((const struct observation *)b)->variance);
}

static void keep_sure_observations(observation_table *observations, const struct run_times *runs)
{
    size_t kept = 0;

    FOR_EACH (observation, observations) {
        const struct amount before = observation->amounts[BEFORE],
                            after = observation->amounts[AFTER];
        if (fmin(before.samples, after.samples) < FEWEST_SAMPLES || before.value * after.value <= 0)
            continue;
        observation->factor = log(after.value / runs->sides[AFTER].count /
                                  (before.value / runs->sides[BEFORE].count));
        observation->variance = before.squares / pow(before.value, 2) +
                                after.squares / pow(after.value, 2) + UNEVENNESS * UNEVENNESS;
        observations->items[kept++] = *observation;
    }
    observations->count = kept;
    array_sort(observations, surest_first, NULL);
    observations->count = kept < MOST_OBSERVATIONS ? kept : MOST_OBSERVATIONS;
}

/* The densities of an observation, if its code was untouched and if it was touched. */
static double if_untouched(const struct observation *observation, double drift)
{
    return (1 - TOUCHED_CHANCE) *
           exp(-pow(observation->factor - drift, 2) / (2 * observation->variance)) /
           sqrt(2 * M_PI * observation->variance);
}

static double if_touched(const struct observation *observation, double drift)
{
    return TOUCHED_CHANCE /
           (M_PI * TOUCHED_SCALE * (1 + pow((observation->factor - drift) / TOUCHED_SCALE, 2)));
}

/* The prior is Student's with three degrees: a large drift is rare, but many can prove one. */
static double log_posterior(const observation_table *observations, double drift, double usual)
{
    double sum = -2 * log1p(pow(drift / usual, 2) / 3);

    FOR_EACH (observation, observations)
        sum += log(if_untouched(observation, drift) + if_touched(observation, drift));
    return sum;
}

static double likeliest(const observation_table *observations, double usual, double most)
{
    double best = 0, best_score = log_posterior(observations, 0, usual);

    for (int step = -STEPS; step <= STEPS; step++) {
        const double drift = most * step / STEPS, score = log_posterior(observations, drift, usual);
        if (score > best_score) {
            best = drift;
            best_score = score;
        }
    }
    return best;
}

struct drift drift_of(const struct pairing *pairing, const struct run_times *runs)
{
    const bool is_lone = run_times_are_single(runs);
    const double usual =
        is_lone ? LONE_DRIFT : hypot(runs->spread, runs->were_in_turn ? LEAST_DRIFT : SERIES_DRIFT);
    observation_table observations = {0};
    double precision = 1 / (usual * usual);

    observe_side(&observations, pairing, BEFORE, runs->sides[BEFORE].batch_of_run);
    observe_side(&observations, pairing, AFTER, runs->sides[AFTER].batch_of_run);
    keep_sure_observations(&observations, runs);
    const double drift =
        likeliest(&observations, usual,
                  is_lone ? MOST_DRIFT : fmin(MOST_DRIFT, BELIEVABLE_DEVIATIONS * usual));
    FOR_EACH (observation, &observations) {
        const double untouched = if_untouched(observation, drift);
        precision +=
            untouched / (untouched + if_touched(observation, drift)) / observation->variance;
    }
    table_free(&observations);
    return (struct drift){exp(drift), 1 / sqrt(precision), usual};
}

/* Against the drift there is an allowance too: what looks like drift may be most of the program
 * changing, and hide a true drift the other way. */
double drift_allowance(struct drift drift, double change)
{
    const double size = fabs(drift.factor - 1);

    return (change > 0) == (drift.factor > 1) ? size : fmin(size, 2 * drift.usual);
}
