/* The pprof importer, on forms that the format allows and on files that break it. */
#include <stdio.h>
#include <unistd.h>

#include "base/pprof_schema.h"
#include "base/protobuf.h"
#include "format/sink.h"
#include "import/import.h"
#include "model/filter.h"
#include "support/shell.h"

enum { BLANK, SAMPLES, COUNT_UNIT, CPU, MILLISECONDS, OUTER, INNER, LIBRARY, SIZE };

static const char *const texts[] = {"",      "samples", "count",        "cpu", "milliseconds",
                                    "outer", "inner",   "/lib/libx.so", "size"};

/* Ids need not be small, nor in order. */
enum { NAMED = 900, NAMELESS = 7, MAPPING = 33 };

static protobuf file, inner;
static struct profile profile;

#define put_numbers(message, number, ...)                                                          \
    protobuf_put_numbers(message, number, (uint64_t[]){0, __VA_ARGS__},                            \
                         LENGTH(((uint64_t[]){0, __VA_ARGS__})))

/* All but the sample types and the samples. */
static void put_code(void)
{
    for (size_t i = 0; i < LENGTH(texts); i++)
        protobuf_put_bytes(&file, PPROF_STRING, bytes_of_text(texts[i]));
    protobuf_put_number(&inner, PPROF_ID, NAMED);
    put_numbers(&inner, PPROF_LOCATION_LINE, 20, 5);
    put_numbers(&inner, PPROF_LOCATION_LINE, 10, 50);
    protobuf_put_inner(&file, PPROF_LOCATION, &inner);
    put_numbers(&file, PPROF_LOCATION, NAMELESS, MAPPING, 0x7000123);
    put_numbers(&file, PPROF_MAPPING, MAPPING, 0x7000000, 0x7001000, 0x2000, LIBRARY);
    put_numbers(&file, PPROF_FUNCTION, 20, INNER);
    put_numbers(&file, PPROF_FUNCTION, 10, BLANK, OUTER);
    protobuf_put_bytes(&file, 99, bytes_of_text("a field of the future"));
}

static void put_cpu_profile(void)
{
    put_code();
    put_numbers(&file, PPROF_SAMPLE_TYPE, CPU, MILLISECONDS);
}

static void clean_up(void)
{
    array_free(&file);
    array_free(&inner);
    profile_free(&profile);
}

/* Gives the complaint, or "" if the file was read. */
static const char *import(void)
{
    const struct source source = {"x", fmemopen(file.items, file.count, "rb"), file.count, false};
    const int real_stderr = dup(STDERR_FILENO);

    ck_assert(freopen("complaint", "w", stderr));
    profile_init(&profile);
    profile.query.keep = KEEP_LABELS;
    const bool ok = import_source(&profile, &source) && profile_finish(&profile);
    fclose(source.file);
    fflush(stderr);
    dup2(real_stderr, STDERR_FILENO);

    const char *complaint = shell_output("cat complaint");
    ck_assert_int_eq(count_lines(complaint), !ok);
    return complaint;
}

static const char *leaf_name(size_t tally)
{
    return function_of(&profile, leaf_of(&profile, profile.tallies.items[tally].stack))->name;
}

START_TEST(unpacked_fields_sparse_ids_and_other_units_are_read)
{
    id_array frames = {0};

    put_numbers(&file, PPROF_SAMPLE, NAMED, 30);
    put_numbers(&file, PPROF_SAMPLE, NAMELESS, 10);
    put_cpu_profile();
    ck_assert_str_eq(import(), "");
    ck_assert_double_eq(profile.totals.all.value, 40e6);
    ck_assert_str_eq(leaf_name(1), "libx.so+0x2123");

    profile_frames(&profile, profile.tallies.items[0].stack, &frames);
    ck_assert_uint_eq(frames.count, 2);
    ck_assert_str_eq(function_of(&profile, frames.items[0])->name, "inner");
    ck_assert_str_eq(function_of(&profile, frames.items[1])->name, "outer");
    ck_assert_uint_eq(profile.frames.items[frames.items[1]].line, 50);
    array_free(&frames);
}
END_TEST

START_TEST(the_default_column_wins_and_counts_are_scaled_by_the_period)
{
    put_numbers(&file, PPROF_SAMPLE_TYPE, SAMPLES, COUNT_UNIT);
    put_cpu_profile();
    put_numbers(&file, PPROF_PERIOD_TYPE, CPU, MILLISECONDS);
    protobuf_put_number(&file, PPROF_PERIOD, 10);
    protobuf_put_number(&file, PPROF_DEFAULT_SAMPLE_TYPE, SAMPLES);
    protobuf_put_number(&inner, PPROF_SAMPLE_VALUES, 3);
    protobuf_put_number(&inner, PPROF_SAMPLE_VALUES, 777);
    put_numbers(&inner, PPROF_SAMPLE_LABEL, SIZE, BLANK, 4096);
    protobuf_put_inner(&file, PPROF_SAMPLE, &inner);

    ck_assert_str_eq(import(), "");
    ck_assert_double_eq(profile.totals.all.samples, 3);
    ck_assert_double_eq(profile.totals.all.value, 30e6);
    ck_assert_str_eq(leaf_name(0), NAME_UNKNOWN);
    ck_assert_str_eq(profile_label(&profile, profile.tallies.items[0].labels, "size"), "4096");
}
END_TEST

START_TEST(values_below_zero_are_left_out_with_a_warning)
{
    put_cpu_profile();
    put_numbers(&file, PPROF_SAMPLE, NAMED, 5);
    put_numbers(&file, PPROF_SAMPLE, NAMELESS, (uint64_t)-2);
    ck_assert_str_eq(import(), "");
    ck_assert_double_eq(profile.totals.all.value, 5e6);
    ck_assert_uint_eq(profile.warnings.count, 1);
    assert_contains(profile.warnings.items[0].text, "1 value below zero");
}
END_TEST

static const struct {
    unsigned number;
    uint64_t fields[3];
    const char *complaint;
} flaws[] = {
    {PPROF_SAMPLE, {0, 12345, 1}, "a location that it does not have"},
    {PPROF_SAMPLE, {0, NAMED}, "one value for each sample type"},
    {PPROF_SAMPLE_TYPE, {0, 12345}, "a string that it does not have"},
    {PPROF_LOCATION, {0, NAMED}, "uses an id twice"},
    {PPROF_PERIOD, {0, 1}, "is not a profile"},
};

START_TEST(a_flaw_is_named)
{
    put_cpu_profile();
    protobuf_put_numbers(&file, flaws[_i].number, flaws[_i].fields, LENGTH(flaws[_i].fields));
    const char *complaint = import();
    assert_contains(complaint, flaws[_i].complaint);
}
END_TEST

START_TEST(inlined_frames_count_towards_the_limit_on_depth)
{
    put_cpu_profile();
    for (int i = 0; i < MAX_STACK_DEPTH / 2 + _i; i++)
        protobuf_put_number(&inner, PPROF_SAMPLE_LOCATIONS, NAMED);
    protobuf_put_number(&inner, PPROF_SAMPLE_VALUES, 1);
    protobuf_put_inner(&file, PPROF_SAMPLE, &inner);
    ck_assert_str_eq(import(),
                     _i ? "sampler: x passes the limit of 16384 frames in a stack\n" : "");
}
END_TEST

START_TEST(inlined_frames_count_towards_the_limit_on_stacks)
{
    enum { DEEP = 1000, FRAMES = 8192 };

    put_cpu_profile();
    protobuf_put_number(&inner, PPROF_ID, DEEP);
    for (int i = 0; i < FRAMES - 1; i++)
        put_numbers(&inner, PPROF_LOCATION_LINE, 20, 5);
    protobuf_put_inner(&file, PPROF_LOCATION, &inner);
    for (uint64_t root = 1; root < MAX_STACKS / FRAMES + (uint64_t)_i; root++) {
        put_numbers(&file, PPROF_LOCATION, DEEP + root, 0, root);
        protobuf_put_number(&inner, PPROF_SAMPLE_LOCATIONS, DEEP);
        protobuf_put_number(&inner, PPROF_SAMPLE_LOCATIONS, DEEP + root);
        protobuf_put_number(&inner, PPROF_SAMPLE_VALUES, 1);
        protobuf_put_inner(&file, PPROF_SAMPLE, &inner);
    }
    ck_assert_int_eq(strstr(import(), "limit of 16777216 distinct stacks") != NULL, _i);
}
END_TEST

START_TEST(too_many_labels_are_refused)
{
    put_cpu_profile();
    for (int i = 0; i <= MAX_LABELS; i++)
        put_numbers(&inner, PPROF_SAMPLE_LABEL, SIZE, INNER);
    protobuf_put_inner(&file, PPROF_SAMPLE, &inner);
    ck_assert_str_eq(import(), "sampler: x passes the limit of 256 labels on a sample\n");
}
END_TEST

START_TEST(too_long_a_name_is_refused)
{
    put_cpu_profile();
    for (int i = 0; i <= MAX_NAME_BYTES; i++)
        array_push(&inner, 'x');
    protobuf_put_inner(&file, PPROF_STRING, &inner);
    ck_assert_str_eq(import(), "sampler: x passes the limit of 1048576 bytes in a name\n");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("pprof import");
    TCase *tests = add_case(suite, "messages");

    tcase_add_checked_fixture(tests, NULL, clean_up);
    tcase_add_test(tests, unpacked_fields_sparse_ids_and_other_units_are_read);
    tcase_add_test(tests, the_default_column_wins_and_counts_are_scaled_by_the_period);
    tcase_add_test(tests, values_below_zero_are_left_out_with_a_warning);
    tcase_add_loop_test(tests, a_flaw_is_named, 0, COUNT(flaws));
    add_test_both_ways(tests, inlined_frames_count_towards_the_limit_on_depth);
    add_test_both_ways(tests, inlined_frames_count_towards_the_limit_on_stacks);
    tcase_add_test(tests, too_many_labels_are_refused);
    tcase_add_test(tests, too_long_a_name_is_refused);
    return suite;
}
