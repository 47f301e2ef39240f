/* The weights of pauses, for a made-up thread that is looked at as the poller looks. */
#include "attach/ptrace/sample_weight.h"

#include "settings/duration.h"
#include "support/suite.h"

#define STEP_NS (100 * NS_PER_US)

enum { STEPS_IN_INTERVAL = 100, STEPS_IN_NAP_CYCLE = 5 };
enum phase { BURSTS, STRETCH, PHASES };

static struct {
    uint64_t random, now_ns, steps_to_look;
    struct schedule schedule;
    struct weigher weigher;
    double used_ns[PHASES], sampled_ns[PHASES];
} thread;

static void step(enum phase phase, bool is_running)
{
    thread.now_ns += STEP_NS;
    thread.schedule.cpu_ns += is_running * STEP_NS;
    thread.used_ns[phase] += (double)(is_running * STEP_NS);
    if (thread.steps_to_look-- > 0)
        return;
    thread.steps_to_look = STEPS_IN_INTERVAL / 2 + random_below(&thread.random, STEPS_IN_INTERVAL);
    if (is_running)
        thread.sampled_ns[phase] +=
            (double)sample_weight(&thread.weigher, thread.schedule, thread.now_ns);
}

static double percent_in_bursts(const double ns[PHASES])
{
    return 100 * ns[BURSTS] / (ns[BURSTS] + ns[STRETCH]);
}

static const int steps_in_stretch[] = {30, 100, 300, 1000};

START_TEST(bursts_between_naps_are_not_charged_to_the_stretch_that_follows)
{
    while (thread.schedule.cpu_ns < 400 * NS_PER_S) {
        for (int i = 0; i < steps_in_stretch[_i] * STEPS_IN_NAP_CYCLE; i++)
            step(BURSTS, i % STEPS_IN_NAP_CYCLE == 0);
        for (int i = 0; i < steps_in_stretch[_i]; i++)
            step(STRETCH, true);
    }
    ck_assert_double_eq_tol(percent_in_bursts(thread.sampled_ns), percent_in_bursts(thread.used_ns),
                            1.5);
    ck_assert_double_eq_tol(thread.sampled_ns[BURSTS] + thread.sampled_ns[STRETCH],
                            (double)thread.schedule.cpu_ns, 200 * NS_PER_MS);
}

START_TEST(a_first_sample_gets_all_the_time_so_far)
{
    const struct schedule now = {.cpu_ns = 70 * NS_PER_MS};

    ck_assert_uint_eq(sample_weight(&thread.weigher, now, 9 * NS_PER_S), now.cpu_ns);
}

START_TEST(a_thread_that_only_waits_for_a_processor_gets_its_exact_time)
{
    for (uint64_t ms = 1; ms < 20; ms++) {
        thread.schedule.cpu_ns += ms * NS_PER_MS;
        thread.schedule.ready_ns += 10 * NS_PER_MS;
        thread.now_ns += (ms + 10) * NS_PER_MS;
        ck_assert_uint_eq(sample_weight(&thread.weigher, thread.schedule, thread.now_ns),
                          ms * NS_PER_MS);
    }
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("sample weight");
    TCase *tests = add_case(suite, "sample weight");

    tcase_add_loop_test(tests, bursts_between_naps_are_not_charged_to_the_stretch_that_follows, 0,
                        COUNT(steps_in_stretch));
    tcase_add_test(tests, a_first_sample_gets_all_the_time_so_far);
    tcase_add_test(tests, a_thread_that_only_waits_for_a_processor_gets_its_exact_time);
    return suite;
}
