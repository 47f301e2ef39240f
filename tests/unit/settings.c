#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "settings/settings.h"
#include "support/suite.h"

static int complaints;

static const char *look_up(const char *name)
{
    return getenv(name);
}

static void count(const char *name, const char *value, const char *problem, const char *instead)
{
    ck_assert(*name && *value && *problem && *instead);
    complaints++;
}

static struct settings with(const char *name, const char *value)
{
    setenv(name, value, 1);
    return settings_read(look_up, count);
}

static const struct {
    const char *text;
    uint64_t ns;
} intervals[] = {
    {"250us", 250000},      {"250\u00b5s", 250000}, {"250\u03bcs", 250000}, {"0.5 ms", 500000},
    {"0,5ms", 500000},      {"2MS", 2000000},       {"10000Hz", 100000},    {"4 kHz", 250000},
    {" 3ms\r", 3000000},    {".25ms", 250000},      {"50us", 50000},        {"10s", 10000000000},
    {"2\u00a0ms", 2000000}, {"0,250ms", 250000},
};

START_TEST(intervals_are_read_as_people_write_them)
{
    ck_assert_uint_eq(with("SAMPLER_INTERVAL", intervals[_i].text).interval_ns, intervals[_i].ns);
    ck_assert_int_eq(complaints, 0);
}

static const char *const wrong_intervals[] = {
    "5",   "ms",      "-1ms",  "49us",  "11s",
    "0Hz", "1,000Hz", "1e3us", "1ms 2", "99999999999999999999999s",
};

START_TEST(a_wrong_interval_is_named_and_leaves_the_default)
{
    ck_assert_uint_eq(with("SAMPLER_INTERVAL", wrong_intervals[_i]).interval_ns, 1000000);
    ck_assert_int_eq(complaints, 1);
}

START_TEST(signals_are_known_by_name_and_number)
{
    ck_assert_int_eq(with("SAMPLER_TOGGLE", "USR2").toggle_signal, SIGUSR2);
    ck_assert_int_eq(with("SAMPLER_TOGGLE", "sigusr1").toggle_signal, SIGUSR1);
    ck_assert_int_eq(with("SAMPLER_TOGGLE", "12").toggle_signal, 12);
    ck_assert_int_eq(with("SAMPLER_TOGGLE", "RTMIN+2").toggle_signal, SIGRTMIN + 2);
    ck_assert_int_eq(complaints, 0);
    ck_assert_int_eq(with("SAMPLER_TOGGLE", "PROF").toggle_signal, 0);
    ck_assert_int_eq(with("SAMPLER_TOGGLE", "33").toggle_signal, 0);
    ck_assert_int_eq(complaints, 2);
}

START_TEST(start_and_rotation_are_read)
{
    ck_assert(with("SAMPLER_START", "Manual").starts_paused);
    ck_assert_uint_eq(with("SAMPLER_START", "1.5min").delay_ns, 90000000000);
    ck_assert_uint_eq(with("SAMPLER_ROTATE", "60s").rotate_ns, 60000000000);
    ck_assert_uint_eq(with("SAMPLER_KEEP", "5").keep, 5);
    ck_assert_uint_eq(with("SAMPLER_HEAP", "on").heap_period, 512 << 10);
    ck_assert_uint_eq(with("SAMPLER_HEAP", "4096").heap_period, 4096);
    ck_assert_uint_eq(with("SAMPLER_HEAP", "64k").heap_period, 64 << 10);
    ck_assert_uint_eq(with("SAMPLER_HEAP", "2 MiB").heap_period, 2 << 20);
    ck_assert_int_eq(with("SAMPLER_HEAP", "off").heap, WISH_OFF);
    ck_assert_int_eq(with("SAMPLER_CLOCK", "wall\r").mode, MODE_WALL);
    ck_assert_int_eq(complaints, 0);
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("settings");
    TCase *tests = add_case(suite, "settings");

    tcase_add_loop_test(tests, intervals_are_read_as_people_write_them, 0, COUNT(intervals));
    tcase_add_loop_test(tests, a_wrong_interval_is_named_and_leaves_the_default, 0,
                        COUNT(wrong_intervals));
    tcase_add_test(tests, signals_are_known_by_name_and_number);
    tcase_add_test(tests, start_and_rotation_are_read);
    return suite;
}
