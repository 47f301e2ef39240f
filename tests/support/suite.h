/* What every test program includes. It defines make_suite(); main.c runs it. */
#ifndef SUPPORT_SUITE_H
#define SUPPORT_SUITE_H

#include <check.h>
#include <stdbool.h>
#include <stdint.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

Suite *make_suite(void);

/* Adds a case whose tests each run in an empty folder of their own, which anyone may write to. */
TCase *add_case(Suite *suite, const char *name);

/* For a test that takes `_i` as false and as true. One that has a table loops to its COUNT. */
#define add_test_both_ways(tests, test) tcase_add_loop_test(tests, test, false, true + 1)

/* Ends a test that this machine cannot run, and prints why. Where CI is set, that is a failure. */
#define SKIP_UNLESS(condition, reason)                                                             \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            report_skipped(reason);                                                                \
            return;                                                                                \
        }                                                                                          \
    } while (0)

/* The same for a part of a test, which goes on. */
void report_skipped(const char *reason);

/* A seeded generator for property tests: the next number below `bound`. */
uint64_t random_below(uint64_t *state, uint64_t bound);

#endif
