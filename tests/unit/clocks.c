/* The arithmetic that every figure rests on: the weights, the governor, the hrtimer's points, the
 * guard's budget and the wall clock's account. A made-up kernel keeps the time. */
#include <sys/resource.h>

#include "signal/clock/governor.h"
#include "signal/clock/hrtimer.h"
#include "signal/clock/pacing.h"
#include "signal/clock/wall.h"
#include "signal/guard/budget.h"
#include "signal/state/session.h"
#include "support/suite.h"

#define US NS_PER_US
#define MS NS_PER_MS
#define TICK (4 * MS)

static struct {
    uint64_t now, cpu, ready;
    uint64_t ticked_user, ticked_kernel;
    uint64_t timer_due_at;
    long sleeps, preemptions, cpu_readings;
} kernel = {.now = 1000 * NS_PER_S};

static struct thread *thread;
static ucontext_t in_user_code;

static int read_clock(clockid_t clock, struct timespec *time)
{
    const uint64_t of_thread[] = {[CPU_CLOCK_TICKED] = kernel.ticked_user + kernel.ticked_kernel,
                                  [CPU_CLOCK_TICKED_USER] = kernel.ticked_user,
                                  [CPU_CLOCK_EXACT] = kernel.cpu};

    kernel.cpu_readings += clock == CLOCK_THREAD_CPUTIME_ID;
    *time = timespec_of(clock < 0                          ? of_thread[clock & 3]
                        : clock == CLOCK_THREAD_CPUTIME_ID ? kernel.cpu
                                                           : kernel.now);
    return 0;
}

/* These three stand in for signal/base/sys.c. */
int (*sys_read_clock)(clockid_t clock, struct timespec *now) = read_clock;
bool (*_Atomic sys_gate)(const struct system_call *call);

long sys_call(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_clock_gettime)
        return read_clock((clockid_t)a, (struct timespec *)b);
    if (number == SYS_clock_getres)
        *(struct timespec *)b = timespec_of(TICK);
    else if (number == SYS_timer_settime)
        kernel.timer_due_at = ns_of(((const struct itimerspec *)c)->it_value);
    else if (number == SYS_getrusage)
        *(struct rusage *)b =
            (struct rusage){.ru_nvcsw = kernel.sleeps, .ru_nivcsw = kernel.preemptions};
    else if (number != SYS_timer_create)
        return arch_syscall(number, a, b, c, d, e, f);
    return 0;
}

static void start(enum profile_mode mode, uint64_t interval_ns)
{
    session_configure(&(struct settings){.mode = mode, .interval_ns = interval_ns}, 0, 0);
    thread = thread_allocate();
    thread_enter(thread, 0, (struct address_range){0, 0});
    thread->tid = 4242; /* the phases follow from it */
    *arch_register(&in_user_code, REGISTER_PC) = 4;
    weights_reset(thread);
}

static void run_for(uint64_t ns)
{
    kernel.now += ns;
    kernel.cpu += ns;
}

/* As the handler takes them. */
static struct weight total;

static bool add(struct weight due)
{
    total.user_ns += due.user_ns ? weights_settle(thread, due.user_ns) : 0;
    total.kernel_ns += due.kernel_ns ? weights_settle(thread, due.kernel_ns) : 0;
    weights_review(thread, kernel.now);
    return due.user_ns || due.kernel_ns;
}

static bool tick(bool in_kernel, enum tick_duty duty)
{
    *(in_kernel ? &kernel.ticked_kernel : &kernel.ticked_user) += TICK;
    return add(weights_of_tick(thread, duty));
}

static void assert_near(uint64_t found, uint64_t wanted, double share)
{
    ck_assert_double_eq_tol((double)found / (double)wanted, 1, share);
}

/* The CPU time between the ticks that land on a thread. */
static const uint64_t between_ticks[] = {TICK, TICK * 97 / 100, TICK * 103 / 100, 3 * TICK,
                                         TICK / 4};

START_TEST(ticks_add_up_to_the_exact_clock)
{
    start(MODE_AUTO, MS);
    while (kernel.cpu < 4000 * MS) {
        run_for(between_ticks[_i]);
        tick(false, TICK_COUNTS_ALL);
    }
    assert_near(total.user_ns, kernel.cpu, 0.01);
    ck_assert_int_eq(pacing_is_in_step(), between_ticks[_i] < TICK / 2);
}

/* Gives the weight of a thread that runs for `ns`, and meets one tick or none. */
static uint64_t live_briefly(uintptr_t routine, uint64_t ns, bool meets_tick)
{
    const uint64_t before = total.user_ns;

    weights_reset(thread);
    weights_join_family(thread, routine);
    run_for(ns);
    if (meets_tick)
        tick(false, TICK_COUNTS_ALL);
    weights_bequeath(thread);
    return total.user_ns - before;
}

/* With threads of 1 ms, one in four would be fair. */
static const int threads_for_a_tick[] = {1, 4, 8, 40};

START_TEST(brief_threads_add_up_to_the_exact_clock_routine_by_routine)
{
    enum { THREADS = 4000, ODD = 0x401000, FAIR = 0x401040 };
    uint64_t of_odd = 0, of_fair = 0;

    start(MODE_AUTO, MS);
    for (int i = 1; i <= THREADS; i++) {
        of_odd += live_briefly(ODD, MS, i % threads_for_a_tick[_i] == 0);
        of_fair += live_briefly(FAIR, 2 * MS, i % 2 == 0);
    }
    assert_near(of_odd, THREADS * MS, 0.02);
    assert_near(of_fair, THREADS * (2 * MS), 0.001);
}

START_TEST(beside_a_perf_clock_ticks_count_only_the_kernel)
{
    start(MODE_AUTO, MS);
    for (int i = 0; i < 1000; i++) {
        const bool in_kernel = i % 4 == 0;
        run_for(TICK);
        for (unsigned period = 0; period < TICK / MS && !in_kernel; period++)
            add(weights_of_periods(thread, (struct weight){.user_ns = MS}));
        tick(in_kernel, TICK_COUNTS_KERNEL);
    }
    assert_near(total.kernel_ns, 1000 * MS, 0.01);
    assert_near(total.user_ns, 3000 * MS, 0.01);
}

START_TEST(a_long_interval_takes_fewer_and_heavier_ticks)
{
    int samples = 0;

    start(MODE_AUTO, 20 * MS);
    for (int i = 0; i < 1000; i++) {
        run_for(TICK);
        samples += tick(false, TICK_COUNTS_ALL);
    }
    ck_assert_int_eq(samples, 200);
    assert_near(total.user_ns, kernel.cpu, 0.01);
}

static const struct {
    uint64_t cost_ns;
    bool is_governed;
} walks[] = {{20 * US, false}, {300 * US, false}, {900 * US, true}, {5 * MS, true}};

START_TEST(the_governor_holds_costly_samples_to_an_eighth)
{
    uint64_t cost_ns = 0;

    start(MODE_AUTO, MS);
    while (kernel.cpu < 10000 * MS) {
        run_for(MS);
        const uint64_t began = kernel.now;
        if (!add(weights_of_periods(thread, (struct weight){.user_ns = MS})))
            continue;
        governor_begin_sample(thread);
        run_for(walks[_i].cost_ns);
        governor_end_sample(thread, began);
        cost_ns += walks[_i].cost_ns;
    }
    ck_assert_int_eq(governor_spacing_ns(thread) != 0, walks[_i].is_governed);
    if (walks[_i].is_governed) {
        ck_assert_double_eq_tol((double)cost_ns / (double)kernel.cpu, 1.0 / 8, 0.03);
        assert_near(total.user_ns, kernel.cpu, 0.02);
    }
}

static void start_hrtimer(void)
{
    start(MODE_AUTO, MS);
    ck_assert(hrtimer_clock.start(thread));
    hrtimer_turn_on(false);
}

static const uint64_t cycles[] = {500 * US, MS, 2 * MS, 4 * MS, 10 * MS, 16666667, 20 * MS};

START_TEST(the_hrtimers_points_cover_a_round_cycle_evenly)
{
    enum { POINTS = 2000 };
    int in_first_third = 0;

    start_hrtimer();
    for (int i = 0; i < POINTS; i++) {
        ck_assert(hrtimer_arm(thread));
        run_for(kernel.timer_due_at + 5 * US - kernel.now);
        ck_assert(add(hrtimer_clock.weigh(thread, &in_user_code)));
        in_first_third += kernel.now % cycles[_i] < cycles[_i] / 3;
    }
    ck_assert_double_eq_tol(100.0 * in_first_third / POINTS, 100.0 / 3, 1);
    assert_near(total.user_ns, kernel.cpu, 0.005);
}

START_TEST(a_point_that_finds_the_thread_preempted_is_no_sample)
{
    start_hrtimer();
    hrtimer_arm(thread);
    kernel.now += 10 * MS;
    kernel.preemptions++;
    ck_assert(!add(hrtimer_clock.weigh(thread, &in_user_code)));
}

START_TEST(time_that_a_hypervisor_steals_is_one_sample_at_most)
{
    start_hrtimer();
    hrtimer_arm(thread);
    kernel.now += 100 * MS;
    add(hrtimer_clock.weigh(thread, &in_user_code));
    ck_assert_uint_le(total.user_ns, MS);
}

START_TEST(a_thread_that_keeps_its_processor_seldom_reads_the_cpu_clock)
{
    enum { POINTS = 1000 };

    start_hrtimer();
    for (int i = 0; i < POINTS; i++) {
        hrtimer_arm(thread);
        run_for(kernel.timer_due_at + 5 * US - kernel.now);
        add(hrtimer_clock.weigh(thread, &in_user_code));
    }
    ck_assert_int_lt(kernel.cpu_readings, POINTS / 5);
}

START_TEST(a_call_counts_though_the_cpu_clock_is_read_a_moment_later)
{
    start_hrtimer();
    for (int i = 0; i < 1000; i++) {
        hrtimer_enter_call(thread);
        run_for(300 * US);
        kernel.cpu += 100;
        if (hrtimer_leave_call())
            add(hrtimer_clock.weigh(thread, &in_user_code));
    }
    assert_near(total.kernel_ns, 300 * MS, 0.01);
}

START_TEST(a_call_counts_for_its_cpu_time_and_not_for_its_sleep)
{
    start_hrtimer();
    for (int i = 0; i < 1000; i++) {
        hrtimer_enter_call(thread);
        run_for(300 * US);
        kernel.now += 5 * MS;
        if (hrtimer_leave_call())
            add(hrtimer_clock.weigh(thread, &in_user_code));
    }
    ck_assert_uint_eq(total.user_ns, 0);
    assert_near(total.kernel_ns, 300 * MS, 0.01);
}

static const struct {
    uint64_t period_ns;
    bool is_in_step;
} wakes[] = {{MS, true}, {3 * MS, true}, {20 * MS, true}, {16666667, true}, {1137 * US, false}};

START_TEST(wakes_at_a_few_points_between_ticks_are_in_step)
{
    start(MODE_AUTO, MS);
    for (int i = 0; i < 64; i++)
        pacing_note_wait(kernel.now += wakes[_i].period_ns);
    ck_assert_int_eq(pacing_is_in_step(), wakes[_i].is_in_step);
}

static const struct {
    uint64_t call_every_ns;
    double least_guarded, most_cost;
} callers[] = {{MS, 0.999, 0.01}, {200 * US, 0, 0.002}, {5 * US, 0, 0.002}};

START_TEST(the_budget_guards_a_quiet_thread_and_costs_a_busy_one_little)
{
    uint64_t guarded_ns = 0, cost_ns = 0;
    bool is_up = false;

    start_hrtimer();
    while (kernel.cpu < 4000 * MS) {
        if (!is_up && budget_may_begin()) {
            is_up = budget_begin();
            cost_ns += COST_OF_BEGINNING * US;
        }
        run_for(callers[_i].call_every_ns);
        guarded_ns += is_up * callers[_i].call_every_ns;
        is_up = is_up && budget_spend(COST_OF_CARRYING);
        cost_ns += is_up ? COST_OF_CARRYING * US : 0;
    }
    ck_assert_double_ge((double)guarded_ns / (double)kernel.cpu, callers[_i].least_guarded);
    ck_assert_double_le((double)cost_ns / (double)kernel.cpu, callers[_i].most_cost);
}

/* Off-CPU time, by the first frame of its stack. */
enum { NO_STACK, FIRST_WAIT, SECOND_WAIT, WAITS };
static uint64_t waited_ns[WAITS], runnable_ns, slow_to_wake_ns, stopped_ns;

static void count_wait(const struct sample *sample)
{
    const uint8_t flags = sample->record.flags;

    if (flags & SAMPLE_RUNNABLE && sample->trace.depth)
        slow_to_wake_ns += sample->record.weight_ns;
    *(flags & SAMPLE_RUNNABLE  ? &runnable_ns
      : flags & SAMPLE_STOPPED ? &stopped_ns
                               : &waited_ns[sample->trace.depth ? sample->trace.frames[0] : 0]) +=
        sample->record.weight_ns;
}

static void start_wall_clock(void)
{
    start(MODE_WALL, MS);
    wall_init(count_wait);
    ck_assert(wall_clock.start(thread));
}

static void look(uint64_t wait)
{
    static struct trace trace = {.depth = 1};

    trace.frames[0] = wait;
    wall_note_change(thread, &(struct snapshot){kernel.now, kernel.cpu, kernel.ready,
                                                .trace = wait ? &trace : NULL});
}

static void wait_in(uint64_t wait, int ms)
{
    kernel.now += MS;
    look(wait);
    for (int i = 1; i < ms; i++)
        wall_note_unchanged(thread, kernel.now += MS);
}

START_TEST(each_wait_gets_its_time_and_the_cpu_gets_none_of_it)
{
    start_wall_clock();
    for (int i = 0; i < 100; i++) {
        wait_in(FIRST_WAIT, 7);
        run_for(MS);
        look(NO_STACK);
        wait_in(SECOND_WAIT, 2);
    }
    wall_clock.stop(thread);
    ck_assert_uint_eq(waited_ns[FIRST_WAIT], 700 * MS);
    ck_assert_uint_eq(waited_ns[SECOND_WAIT], 200 * MS);
    ck_assert_uint_eq(runnable_ns + waited_ns[NO_STACK], 0);
}

START_TEST(a_busy_thread_that_gets_half_a_processor_is_runnable_for_the_rest)
{
    start_wall_clock();
    for (int i = 0; i < 1000; i++) {
        run_for(MS / 2);
        kernel.now += MS / 2;
        look(NO_STACK);
    }
    wall_clock.stop(thread);
    assert_near(runnable_ns, 500 * MS, 0.02);
}

static void take_cpu_sample(void)
{
    static struct sample sample;

    wall_queue_delays(thread, &sample);
}

/* Only one look in four finds it in its wait, though it sleeps for three quarters of the time. */
START_TEST(waits_too_brief_to_be_seen_go_to_those_that_are)
{
    start_wall_clock();
    for (int i = 1; i <= 2000; i++) {
        run_for(MS / 4);
        kernel.now += 3 * MS / 4;
        kernel.sleeps += 10;
        look(i % 4 == 0 ? FIRST_WAIT : NO_STACK);
        if (i % 4 == 3)
            take_cpu_sample();
    }
    wall_clock.stop(thread);
    assert_near(waited_ns[FIRST_WAIT], 1500 * MS, 0.01);
    ck_assert_uint_eq(runnable_ns, 0);
}

START_TEST(a_preemption_stays_with_the_code_of_a_thread_that_also_sleeps)
{
    start_wall_clock();
    for (int i = 0; i < 500; i++) {
        wait_in(FIRST_WAIT, 2);
        kernel.sleeps++;
        run_for(MS);
        look(NO_STACK);
        kernel.now += TICK;
        kernel.preemptions++;
        look(NO_STACK);
        take_cpu_sample();
    }
    wall_clock.stop(thread);
    ck_assert_uint_eq(waited_ns[FIRST_WAIT], 1000 * MS);
    assert_near(runnable_ns, 500 * TICK, 0.01);
}

START_TEST(a_preemption_just_before_a_wait_is_not_the_waits)
{
    start_wall_clock();
    for (int i = 0; i < 500; i++) {
        run_for(MS);
        look(NO_STACK);
        take_cpu_sample();
        kernel.now += 2 * TICK;
        kernel.ready += 2 * TICK;
        kernel.preemptions++;
        look(NO_STACK);
        wait_in(FIRST_WAIT, 10);
        kernel.sleeps++;
    }
    wall_clock.stop(thread);
    ck_assert_uint_eq(waited_ns[FIRST_WAIT], 5000 * MS);
    ck_assert_uint_eq(slow_to_wake_ns, 0);
    assert_near(runnable_ns, 1000 * TICK, 0.01);
}

START_TEST(a_cpu_quotas_long_delay_is_not_taken_for_sleeps)
{
    start_wall_clock();
    for (int i = 0; i < 100; i++) {
        wait_in(FIRST_WAIT, 10);
        kernel.sleeps++;
        run_for(MS);
        look(NO_STACK);
        kernel.now += 90 * MS;
        kernel.preemptions++;
        look(NO_STACK);
        take_cpu_sample();
    }
    wall_clock.stop(thread);
    assert_near(runnable_ns, 9000 * MS, 0.02);
}

START_TEST(sleeps_that_no_look_ever_sees_are_not_lost)
{
    start_wall_clock();
    for (int i = 0; i < 1000; i++) {
        run_for(MS / 2);
        kernel.now += MS / 2;
        kernel.sleeps += 50;
        look(NO_STACK);
        take_cpu_sample();
    }
    wall_clock.stop(thread);
    assert_near(runnable_ns + waited_ns[NO_STACK], 500 * MS, 0.02);
    ck_assert_uint_lt(waited_ns[NO_STACK], 50 * MS);
}

START_TEST(a_stop_is_taken_out_of_the_wait)
{
    start_wall_clock();
    wait_in(FIRST_WAIT, 10);
    kernel.now += 501 * MS;
    wall_note_stop(thread, 500 * MS, kernel.now);
    wall_clock.stop(thread);
    ck_assert_uint_eq(stopped_ns, 500 * MS);
    ck_assert_uint_eq(waited_ns[FIRST_WAIT], 11 * MS);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("clocks");
    TCase *tests = add_case(suite, "clocks");

    tcase_add_loop_test(tests, ticks_add_up_to_the_exact_clock, 0, COUNT(between_ticks));
    tcase_add_loop_test(tests, brief_threads_add_up_to_the_exact_clock_routine_by_routine, 0,
                        COUNT(threads_for_a_tick));
    tcase_add_test(tests, beside_a_perf_clock_ticks_count_only_the_kernel);
    tcase_add_test(tests, a_long_interval_takes_fewer_and_heavier_ticks);
    tcase_add_loop_test(tests, the_governor_holds_costly_samples_to_an_eighth, 0, COUNT(walks));
    tcase_add_loop_test(tests, the_hrtimers_points_cover_a_round_cycle_evenly, 0, COUNT(cycles));
    tcase_add_test(tests, a_point_that_finds_the_thread_preempted_is_no_sample);
    tcase_add_test(tests, time_that_a_hypervisor_steals_is_one_sample_at_most);
    tcase_add_test(tests, a_thread_that_keeps_its_processor_seldom_reads_the_cpu_clock);
    tcase_add_test(tests, a_call_counts_though_the_cpu_clock_is_read_a_moment_later);
    tcase_add_test(tests, a_call_counts_for_its_cpu_time_and_not_for_its_sleep);
    tcase_add_loop_test(tests, wakes_at_a_few_points_between_ticks_are_in_step, 0, COUNT(wakes));
    tcase_add_loop_test(tests, the_budget_guards_a_quiet_thread_and_costs_a_busy_one_little, 0,
                        COUNT(callers));
    tcase_add_test(tests, each_wait_gets_its_time_and_the_cpu_gets_none_of_it);
    tcase_add_test(tests, a_busy_thread_that_gets_half_a_processor_is_runnable_for_the_rest);
    tcase_add_test(tests, waits_too_brief_to_be_seen_go_to_those_that_are);
    tcase_add_test(tests, a_preemption_stays_with_the_code_of_a_thread_that_also_sleeps);
    tcase_add_test(tests, a_preemption_just_before_a_wait_is_not_the_waits);
    tcase_add_test(tests, a_cpu_quotas_long_delay_is_not_taken_for_sleeps);
    tcase_add_test(tests, sleeps_that_no_look_ever_sees_are_not_lost);
    tcase_add_test(tests, a_stop_is_taken_out_of_the_wait);
    return suite;
}
