/* Targets under other people's sandboxes and tools: unharmed, in silence, and profiled. */
#include <unistd.h>

#include "support/profiled.h"

#define PRELOAD "env LD_PRELOAD=$LIBRARY SAMPLER_OUTPUT=test.prof "
#define VALGRIND PRELOAD "valgrind -q "
#define QEMU "qemu-$(uname -m) -E LD_PRELOAD=$LIBRARY -E SAMPLER_OUTPUT=test.prof "
#define GVISOR                                                                                     \
    "runsc --root=$PWD/state --network=none --ignore-cgroups do -force-overlay=false " PRELOAD

static const struct trial {
    const char *tool, *target, *function;
} trials[] = {
    {VALGRIND, "cxx_exceptions", "burn_after_throwing"},
    {VALGRIND, "errno_kept", "burn_holding_errno"},
    {VALGRIND, "longjmp_storm", "burn_between_jumps"},
    {VALGRIND, "tiny_stacks", "main"},
    {VALGRIND, "exit_while_busy", "main"},
    {QEMU, "cxx_exceptions", "burn_after_throwing"},
    {QEMU, "own_sigprof", "burn_with_own_timer"},
    {QEMU, "longjmp_storm", "burn_between_jumps"},
    {GVISOR, "cxx_exceptions", "burn_after_throwing"},
    {GVISOR, "eintr_same_thread", "main"},
    {GVISOR, "timed_waits", "main"},
};

START_TEST(target_is_unharmed_and_profiled)
{
    const struct trial *trial = &trials[_i];

    SKIP_UNLESS(!strstr(trial->tool, "runsc") || getuid() == 0, "gVisor needs root");
    const struct outcome run = shell("%s$STAGE/targets/%s 2>&1 | cat", trial->tool, trial->target);
    ck_assert_str_eq(run.out, "ok\n");
    ck_assert_double_gt(total_percent(report_of(""), trial->function), 0);
}

START_TEST(gvisors_tick_is_sampled)
{
    SKIP_UNLESS(getuid() == 0, "gVisor needs root");
    shell_output(GVISOR "$STAGE/demo/split --slice 10 --seconds 3");
    ck_assert_double_ge(number_at(report_of(""), "samples"), 50);
}

static const char *const forking_commands[] = {QEMU "./a.out", "setarch -R " PRELOAD "./a.out"};

START_TEST(the_wall_clock_steps_aside_where_a_fork_cannot_have_threads)
{
    shell_output("cd $ROOT/tests/programs && gcc -O2 -pthread -I. %s parts/forks_then_threads.c -o "
                 "$OLDPWD/a.out",
                 _i ? "-fsanitize=thread" : "");
    const struct outcome run = shell("SAMPLER_CLOCK=wall %s", forking_commands[_i]);
    ck_assert_str_eq(run.out, "ok\n");
    ck_assert_int_eq(count_lines(run.err), 1);
    assert_contains(run.err, "sampling only CPU time");
    ck_assert_double_gt(total_percent(report_of(""), "burn_in_childs_thread"), 0);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("sandboxes");
    TCase *tests = add_profiling_case(suite, "sandboxes");

    tcase_add_loop_test(tests, target_is_unharmed_and_profiled, 0, COUNT(trials));
    tcase_add_test(tests, gvisors_tick_is_sampled);
    tcase_add_loop_test(tests, the_wall_clock_steps_aside_where_a_fork_cannot_have_threads, 0,
                        COUNT(forking_commands));
    return suite;
}
