/* The verdicts of diff, on simulated runs of the demo. The dice are seeded. */
#include "compare/comparison.h"

#include <math.h>

#include "compare/noise.h"
#include "model/filter.h"
#include "support/suite.h"

enum { TRIALS = 400 };

struct demo {
    int run_ms, slice_ms;
    uint64_t percents[2]; /* of the first two methods; the third has the rest */
};

static uint32_t call(struct profile *profile, uint32_t caller, const char *name)
{
    return profile_stack(profile, caller, profile_named_location(profile, name));
}

/* On the 4 ms tick, to keep the test short. The dice, not the sampling, make most of the noise. */
static void simulate(struct profile *profile, struct demo demo, uint64_t *seed)
{
    static const char *const names[] = {"first", "second", "third"};
    uint32_t method = 0, clock = 0;

    profile_init(profile);
    profile->query.keep = KEEP_SLICES;
    for (int ms = 0; ms < demo.run_ms; ms += 4) {
        if (ms % demo.slice_ms == 0) {
            const uint64_t roll = random_below(seed, 100);
            const int which =
                (roll >= demo.percents[0]) + (roll >= demo.percents[0] + demo.percents[1]);
            method = call(profile, call(profile, 0, "main"), names[which]);
            clock = call(profile, method, "clock");
        }
        profile_add(profile, (struct sample){.time_ns = 1,
                                             .value = 4e6,
                                             .count = 1,
                                             .stack = random_below(seed, 10) ? clock : method});
    }
    ck_assert(profile_finish(profile));
}

static int count_trips(struct demo old, struct demo new, uint64_t seed)
{
    int trips = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        struct profile before, after;
        bool has_tripped = false;
        simulate(&before, old, &seed);
        simulate(&after, new, &seed);
        struct diff diff = diff_of(&before, &after, (struct diff_options){0});
        FOR_EACH (change, &diff.pairing.rows) {
            for (int i = 0; i < MEASURES; i++)
                has_tripped |=
                    shift_is_real(change->shares[i]) && shift_change(change->shares[i]) > 2;
        }
        trips += has_tripped;
        diff_free(&diff);
        profile_free(&before);
        profile_free(&after);
    }
    return trips;
}

static const struct demo steady[] = {
    {3000, 20, {40, 50}},
    {10000, 500, {40, 50}}, /* calls that outlast the slices of time */
    {40, 4, {40, 50}},      /* hardly any samples */
};

START_TEST(dice_alone_trip_at_most_one_time_in_a_hundred)
{
    ck_assert_int_le(count_trips(steady[_i], steady[_i], 1), TRIALS / 100);
}
END_TEST

START_TEST(a_move_from_40_to_80_always_trips)
{
    ck_assert_int_eq(count_trips(steady[0], (struct demo){3000, 20, {80, 10}}, 2), TRIALS);
}
END_TEST

static double normal(uint64_t *seed)
{
    double sum = -6;

    for (int i = 0; i < 12; i++)
        sum += (double)random_below(seed, 1000000) / 1e6;
    return sum;
}

static void add_run(struct profile *profile, uint32_t run, uint64_t start_ns, double cpu_ns,
                    double waiting_ns)
{
    const uint32_t id = profile->intake.process = profile_process(profile, run, run);
    struct process *process = &profile->processes.items[id];

    process->state = PROCESS_ENDED;
    process->start_ns = start_ns;
    process->end_ns = start_ns + (uint64_t)(cpu_ns + waiting_ns);
    profile_cover(profile, process->start_ns, process->end_ns);
    profile_add(profile, (struct sample){.time_ns = start_ns,
                                         .value = cpu_ns,
                                         .count = 1e5,
                                         .stack = call(profile, 0, "main")});
}

/* Whole runs of a second of CPU time, and some waiting. Each varies by 3%, and `waits` is 0 or 1.
 */
static void simulate_runs(struct profile *profile, int runs, double waits, uint64_t *seed)
{
    profile_init(profile);
    profile->query.keep = KEEP_SLICES;
    for (uint32_t run = 1; run <= (uint32_t)runs; run++) {
        const double cpu_ns = 1e9 * (1 + 0.03 * normal(seed));
        add_run(profile, run, run, cpu_ns, waits * 1e10 * (1 + 0.03 * normal(seed)));
    }
    ck_assert(profile_finish(profile));
}

static const struct {
    int before, after;
    double waits;
} counts[] = {{1, 2, 0}, {2, 1, 1},  {1, 5, 0}, {2, 2, 0}, {2, 3, 1}, {2, 12, 0},
              {3, 3, 1}, {12, 3, 0}, {4, 5, 0}, {5, 5, 0}, {5, 5, 1}};

/* At a true 5%, so many trials pass 6% less than once in 10,000 times. */
START_TEST(unchanged_runs_are_called_real_one_time_in_twenty_at_most)
{
    enum { MANY_TRIALS = 8000 };
    uint64_t seed = 4;
    int alarms = 0;

    for (int trial = 0; trial < MANY_TRIALS; trial++) {
        struct profile before, after;
        simulate_runs(&before, counts[_i].before, counts[_i].waits, &seed);
        simulate_runs(&after, counts[_i].after, counts[_i].waits, &seed);
        struct run_times times = run_times_of((const struct profile *[]){&before, &after},
                                              (struct basis){{FIGURE_SAMPLED, FIGURE_ELAPSED}, 2});
        alarms += shift_is_real(times.figures[FIGURE_SAMPLED]) ||
                  shift_is_real(times.figures[FIGURE_ELAPSED]);
        run_times_free(&times);
        profile_free(&before);
        profile_free(&after);
    }
    ck_assert_double_le(percent_of(alarms, MANY_TRIALS), 6);
}
END_TEST

struct machine {
    double noise; /* of each run, as a fraction */
    double drift; /* of the speed that both runs of a pair meet */
};

/* How often five runs a side, made in turn, are slower by more than a gate of 5% allows. */
static double percent_caught(struct machine machine, double slowdown, uint64_t seed)
{
    enum { GATE_TRIALS = 4000, RUNS = 5 };
    int caught = 0;

    for (int trial = 0; trial < GATE_TRIALS; trial++) {
        struct profile sides[SIDES];
        for (enum side side = BEFORE; side < SIDES; side++) {
            profile_init(&sides[side]);
            sides[side].query.keep = KEEP_SLICES;
        }
        for (uint32_t run = 1; run <= RUNS; run++) {
            const double usual_ns = 1e9 * exp(machine.drift * normal(&seed));
            for (enum side side = BEFORE; side < SIDES; side++)
                add_run(&sides[side], run, run,
                        usual_ns * (side == AFTER ? slowdown : 1) *
                            exp(machine.noise * normal(&seed)),
                        0);
        }
        ck_assert(profile_finish(&sides[BEFORE]) && profile_finish(&sides[AFTER]));
        struct diff diff = diff_of(&sides[BEFORE], &sides[AFTER],
                                   (struct diff_options){.has_gate = true, .gate_percent = 5});
        caught += diff.verdict.direction > 0 && diff.verdict.percent > 5;
        diff_free(&diff);
        profile_free(&sides[BEFORE]);
        profile_free(&sides[AFTER]);
    }
    return percent_of(caught, GATE_TRIALS);
}

static const struct machine noisy[] = {{0.06, 0}, {0.05, 0.12}, {0.2, 0}};

START_TEST(unchanged_runs_trip_the_gate_one_time_in_twenty_at_most)
{
    ck_assert_double_le(percent_caught(noisy[_i], 1, 5), 5);
}
END_TEST

START_TEST(the_gate_catches_a_fifth_more_time_while_the_machine_drifts)
{
    ck_assert_double_ge(percent_caught((struct machine){0.05, 0.12}, 1.2, 6), 95);
}
END_TEST

START_TEST(quantiles_match_the_tables)
{
    const struct estimate ten_degrees = {.variance = 1, .freedom = 10}, exact = {.freedom = 1};

    ck_assert_double_eq_tol(noise_normal_quantile(0.05), 1.960, 0.001);
    ck_assert_double_eq_tol(noise_limit(ten_degrees, exact, noise_normal_quantile(0.001)), 4.587,
                            0.03);
}
END_TEST

START_TEST(margins_cover_the_truth_with_unequal_weights)
{
    enum { RUNS = 4000, SAMPLES = 300 };
    uint64_t seed = 3;
    int covered = 0;

    /* A fifth of the samples weigh four times as much, so they have half of the time. */
    for (int run = 0; run < RUNS; run++) {
        struct amount heavy = {0}, whole = {0};
        for (int i = 0; i < SAMPLES; i++) {
            const double value = random_below(&seed, 5) ? 1 : 4;
            const struct amount one = {.value = value, .samples = 1, .squares = value * value};
            amount_add(&whole, one);
            amount_add(&heavy, value > 1 ? one : (struct amount){0});
        }
        covered += fabs(percent_of(heavy.value, whole.value) - 50) <= amount_margin(heavy, whole);
    }
    ck_assert_double_eq_tol(percent_of(covered, RUNS), 95, 1.6);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("comparison");
    TCase *tests = add_case(suite, "noise");

    tcase_add_loop_test(tests, dice_alone_trip_at_most_one_time_in_a_hundred, 0, COUNT(steady));
    tcase_add_test(tests, a_move_from_40_to_80_always_trips);
    tcase_add_loop_test(tests, unchanged_runs_are_called_real_one_time_in_twenty_at_most, 0,
                        COUNT(counts));
    tcase_add_test(tests, quantiles_match_the_tables);
    tcase_add_test(tests, margins_cover_the_truth_with_unequal_weights);

    tests = add_case(suite, "gate");
    tcase_add_loop_test(tests, unchanged_runs_trip_the_gate_one_time_in_twenty_at_most, 0,
                        COUNT(noisy));
    tcase_add_test(tests, the_gate_catches_a_fifth_more_time_while_the_machine_drifts);
    return suite;
}
