/* Runs commands as a user would. `sampler` is on the PATH; $ROOT is the source tree and $PROGRAMS
 * holds the built test programs. The build-id cache is off. Results last as long as the test's
 * process. */
#ifndef SUPPORT_SHELL_H
#define SUPPORT_SHELL_H

#include <jansson.h>
#include <string.h>

#include "support/suite.h"

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

struct outcome {
    int status; /* as a shell gives it: 128 + N after signal N */
    const char *out;
    const char *err;
    double cpu_seconds; /* of the command and the children that it waited for */
};

PRINTF_LIKE struct outcome shell(const char *format, ...);

/* For a command: polls, for half a minute at most. */
#define UNTIL(condition) "until " condition " || ((SECONDS > 30)); do sleep 0.02; done; "

/* These fail the test unless the command succeeds, and give what it printed. */
PRINTF_LIKE const char *shell_output(const char *format, ...);
PRINTF_LIKE json_t *shell_json(const char *format, ...);

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "no \"%s\" in: %.2000s", part, text)
#define assert_lacks(text, part)                                                                   \
    ck_assert_msg(!strstr(text, part), "\"%s\" in: %.2000s", part, text)

int count_lines(const char *text);

/* The fields of `report --json`. A missing one fails the test. */
double number_at(const json_t *object, const char *key);
const char *text_at(const json_t *object, const char *key);

/* A function's member of that name, or 0 if the report does not have the function. */
double total_percent(const json_t *report, const char *function);
double self_percent(const json_t *report, const char *function);
double margin_percent(const json_t *report, const char *function);

#endif
