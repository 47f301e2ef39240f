/* What every test program includes. It defines make_suite(); main.c runs it. */
#ifndef SUPPORT_SUITE_H
#define SUPPORT_SUITE_H

#include <check.h>
#include <stdint.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

Suite *make_suite(void);

/* Adds a case whose tests each run in an empty folder of their own, which anyone may write to. */
TCase *add_case(Suite *suite, const char *name);

/* A seeded generator for property tests: the next number below `bound`. */
uint64_t random_below(uint64_t *state, uint64_t bound);

#endif
