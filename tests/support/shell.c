#include "support/shell.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The user's own build-id cache is left alone. A test that wants one names it. */
__attribute__((constructor)) static void turn_store_off(void)
{
    setenv("SAMPLER_STORE", "off", 1);
}

static const char *contents_of(int file)
{
    const off_t size = lseek(file, 0, SEEK_END);

    ck_assert(size >= 0 && ftruncate(file, size + 1) == 0); /* the terminator */
    const char *text = mmap(NULL, (size_t)size + 1, PROT_READ, MAP_PRIVATE, file, 0);
    ck_assert(text != MAP_FAILED);
    close(file);
    return text;
}

static int capture_file(void)
{
    const int file = open("/tmp", O_TMPFILE | O_RDWR | O_APPEND | O_CLOEXEC, 0600);

    ck_assert_int_ge(file, 0);
    return file;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static struct outcome run(const char *format, va_list arguments, bool must_succeed)
{
    const int out = capture_file(), err = capture_file();
    char command[16384];
    struct rusage usage;
    int status;

    ck_assert_int_lt(vsnprintf(command, sizeof command, format, arguments), sizeof command);
    const pid_t child = fork();
    if (child == 0) {
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
        dup2(out, STDOUT_FILENO);
        dup2(err, STDERR_FILENO);
        closefrom(3);
        execlp("bash", "bash", "-o", "pipefail", "-c", command, (char *)NULL);
        _exit(127);
    }
    ck_assert(child > 0 && wait4(child, &status, 0, &usage) == child);

    const struct outcome outcome = {
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = contents_of(out),
        .err = contents_of(err),
        .cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
    };
    ck_assert_msg(!must_succeed || outcome.status == 0, "%.1000s: status %d\n%.1000s%.1500s",
                  command, outcome.status, outcome.out, outcome.err);
    return outcome;
}

struct outcome shell(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const struct outcome outcome = run(format, arguments, false);
    va_end(arguments);
    return outcome;
}

const char *shell_output(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const struct outcome outcome = run(format, arguments, true);
    va_end(arguments);
    return outcome.out;
}

json_t *shell_json(const char *format, ...)
{
    va_list arguments;
    json_error_t error;

    va_start(arguments, format);
    const struct outcome outcome = run(format, arguments, true);
    va_end(arguments);
    json_t *value = json_loads(outcome.out, JSON_ALLOW_NUL, &error);
    ck_assert_msg(value, "not JSON (line %d: %s): %.1000s", error.line, error.text, outcome.out);
    return value;
}

int count_lines(const char *text)
{
    int count = 0;

    for (; *text; text++)
        count += *text == '\n';
    return count;
}

double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    ck_assert_msg(json_is_number(value), "\"%s\" is not a number", key);
    return json_number_value(value);
}

const char *text_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    ck_assert_msg(json_is_string(value), "\"%s\" is not a string", key);
    return json_string_value(value);
}

static double percent(const json_t *report, const char *function, const char *key)
{
    const json_t *functions = json_object_get(report, "functions");
    double sum = 0;

    ck_assert(json_is_array(functions));
    for (size_t i = 0; i < json_array_size(functions); i++) {
        const json_t *row = json_array_get(functions, i);
        if (strcmp(text_at(row, "name"), function) == 0)
            sum += number_at(row, key);
    }
    return sum;
}

double total_percent(const json_t *report, const char *function)
{
    return percent(report, function, "total_percent");
}

double margin_percent(const json_t *report, const char *function)
{
    return percent(report, function, "margin_percent");
}

double self_percent(const json_t *report, const char *function)
{
    return percent(report, function, "self_percent");
}
