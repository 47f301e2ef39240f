#include "base/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

enum { MESSAGE_BYTES = 8192, OBJECT_COLUMNS = 40 };

static const double QUIET_SECONDS = 1, REFRESH_SECONDS = 0.1;

static bool progress_is_shown;

bool complain(const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    progress_clear();
    fputs("sampler: ", stderr);
    text_print(stderr, message, ANY_WIDTH);
    fputc('\n', stderr);
    return false;
}

static bool progress_is_due(void)
{
    static double due;
    struct timespec clock;

    clock_gettime(CLOCK_MONOTONIC_COARSE, &clock);
    const double now = (double)clock.tv_sec + (double)clock.tv_nsec / 1e9;
    if (due == 0)
        due = now + QUIET_SECONDS;
    if (now < due)
        return false;
    due = now + REFRESH_SECONDS;
    return isatty(STDERR_FILENO);
}

static void progress_print(const char *verb, const char *object, int columns, const char *rest)
{
    fprintf(stderr, "\r\033[Ksampler: %s ", verb);
    text_print(stderr, object, columns);
    fputs(rest, stderr);
    fflush(stderr);
    progress_is_shown = true;
}

void progress_show(const char *verb, const char *object, double fraction)
{
    if (progress_is_due())
        progress_print(verb, object, OBJECT_COLUMNS, phrase_of(" %.0f%%", 100 * fraction).text);
}

void progress_say(const char *verb, const char *object)
{
    if (progress_is_due())
        progress_print(verb, object, ANY_WIDTH, "");
}

void progress_clear(void)
{
    if (progress_is_shown) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
    }
    progress_is_shown = false;
}
