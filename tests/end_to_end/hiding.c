/* --hide and --own-code. */
#include <stdlib.h>

#include "support/shell.h"
#include "support/synthetic.h"

static void write_stacks(void)
{
    shell_output("printf '%%s\\n' 'main;load;std::sort<int*>(int*);less;std::min<int>(int) 40' "
                 "'main;std::vector<int> make<int>();malloc;[kernel] 30' 'main;load 20' "
                 "'start_thread;free 7' 'start_thread;free;[kernel] 3' > a.folded");
}

static const struct {
    const char *options, *stacks;
} hidings[] = {
    {"--hide load --focus less", "main;std::sort<int*>(int*);less;std::min<int>(int) 40\n"},
    {"--hide 'std::*' --focus main",
     "main;load 20\nmain;load;less 40\nmain;std::vector<int> make<int>();malloc;[kernel] 30\n"},
    {"--hide '*<int*' --hide less --focus load", "main;load 60\n"},
    {"--hide '[kernel]' --focus free", "start_thread;free 10\n"},
    {"--own-code --ignore load",
     "[hidden] 7\n[hidden];[kernel] 3\nmain;std::vector<int> make<int>();[kernel] 30\n"},
    {"--own-code --hide main --focus sort", "load;less 40\n"},
};

START_TEST(time_goes_to_the_caller)
{
    write_stacks();
    ck_assert_str_eq(shell_output("sampler export --format folded a.folded %s | LC_ALL=C sort",
                                  hidings[_i].options),
                     hidings[_i].stacks);
}
END_TEST

START_TEST(hiding_drops_no_sample)
{
    write_stacks();
    const struct outcome report = shell("sampler report a.folded --hide '*' --hide '[waiting]'");

    assert_contains(report.out, "100 samples");
    assert_contains(report.out, "[hidden]");
    assert_lacks(report.out, "filters");
    ck_assert_str_eq(report.err, "");
}
END_TEST

START_TEST(pattern_that_matches_nothing_is_a_warning)
{
    write_stacks();
    const struct outcome report = shell("sampler report a.folded --hide maloc");

    ck_assert_int_eq(report.status, 0);
    assert_contains(report.err,
                    "--hide maloc matches no function, module or path; did you mean malloc?");
}
END_TEST

START_TEST(function_that_is_asked_about_stays)
{
    write_stacks();
    const json_t *calls = json_object_get(
        shell_json("sampler report --json a.folded --own-code --callers std::min"), "calls");

    ck_assert_uint_eq(json_array_size(calls), 4);
    ck_assert_str_eq(text_at(json_array_get(calls, 0), "name"), "std::min<int>(int)");
    ck_assert_str_eq(text_at(json_array_get(calls, 2), "name"), "load");
}
END_TEST

START_TEST(samples_and_diff_hide_too)
{
    struct synthetic *image = synthetic_open("a.prof", 100);

    synthetic_stack(image, "main;wrapper;work", 1);
    synthetic_close(image);
    assert_contains(shell_output("sampler samples --hide wrapper"), "main > work");
    shell_output("echo 'main;work;copy 1000' > old; echo 'main;work;copy 3000' > new");
    const char *diff = shell_output("sampler diff old new --hide copy --min 0");
    assert_contains(diff, "work");
    assert_lacks(diff, "copy");
}
END_TEST

static void assert_only_own_code(const char *profile)
{
    const json_t *report = shell_json("sampler report --json --own-code %s", profile);
    const json_t *functions = json_object_get(report, "functions");

    for (size_t i = 0; i < json_array_size(functions); i++) {
        const json_t *function = json_array_get(functions, i);
        assert_lacks(text_at(function, "file"), "/usr/include");
        assert_lacks(text_at(function, "module"), ".so");
    }
    ck_assert_double_eq(number_at(report, "samples"),
                        number_at(shell_json("sampler report --json %s", profile), "samples"));
    ck_assert_double_gt(total_percent(report, "main"), 80);
}

START_TEST(templates_of_a_real_program_are_hidden)
{
    shell_output("cp $PROGRAMS/workloads/templates . && sampler record -o a.prof -- ./templates");
    assert_contains(shell_output("sampler report a.prof --flat"), "std::sort");
    assert_only_own_code("a.prof");
    assert_contains(shell_output("sampler report a.prof --own-code --callees order"),
                    "comes_before");

    /* The line's total is now all its own, but for the kernel's part. */
    const char *line = shell_output("sampler annotate --own-code --ignore '[kernel]' tally a.prof |"
                                    "awk '/the hot line/ { print ($1 == $3) * $1 }'");
    ck_assert_double_gt(strtod(line, NULL), 10);

    const char *const modules[] = {"libc", "libc.so.6", "'libc.*'", "'/*/libc.so*'"};
    assert_contains(shell_output("sampler report a.prof --flat"), "libc.so");
    for (int i = 0; i < COUNT(modules); i++)
        assert_lacks(shell_output("sampler report a.prof --flat --hide %s", modules[i]), "libc.so");

    const char *stacks = shell_output("sampler export --format folded --own-code a.prof | sort");
    shell_output(
        "sampler export a.prof --format pprof -o a.pb.gz && sampler pack -o a.pack a.prof");
    shell_output("rm templates");
    assert_only_own_code("a.pb.gz");
    ck_assert_str_eq(
        shell_output("SAMPLER_STORE=off sampler export --format folded --own-code a.pack | sort"),
        stacks);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("hiding");
    TCase *tests = add_case(suite, "hiding");

    tcase_add_loop_test(tests, time_goes_to_the_caller, 0, COUNT(hidings));
    tcase_add_test(tests, hiding_drops_no_sample);
    tcase_add_test(tests, pattern_that_matches_nothing_is_a_warning);
    tcase_add_test(tests, function_that_is_asked_about_stays);
    tcase_add_test(tests, samples_and_diff_hide_too);
    tcase_add_test(tests, templates_of_a_real_program_are_hidden);
    return suite;
}
