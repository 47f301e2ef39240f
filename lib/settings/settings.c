#include "settings/settings.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "settings/duration.h"
#include "settings/signal_name.h"

/* Each of these returns NULL, or what is wrong with the text. */

static const char *read_interval(const char *text, struct settings *settings)
{
    uint64_t ns = 0;
    const char *problem = duration_parse(text, &ns);

    if (!problem && (ns < 50 * NS_PER_US || ns > 10 * NS_PER_S))
        problem = "is not between 50us and 10s";
    if (!problem)
        settings->interval_ns = ns;
    return problem;
}

static const char *read_clock(const char *text, struct settings *settings)
{
    if (strcasecmp(text, "itimer") == 0)
        settings->mode = MODE_ITIMER;
    else if (strcasecmp(text, "wall") == 0)
        settings->mode = MODE_WALL;
    else if (strcasecmp(text, "perf") == 0)
        settings->forces_perf = true;
    else if (strcasecmp(text, "auto") != 0)
        return "is not auto, perf, itimer or wall";
    return NULL;
}

static const char *read_start(const char *text, struct settings *settings)
{
    if (strcasecmp(text, "manual") == 0)
        settings->starts_paused = true;
    else if (strpbrk(text, "0123456789"))
        return duration_parse(text, &settings->delay_ns);
    else if (strcasecmp(text, "now") != 0)
        return "is not now, manual or a delay such as 30s";
    return NULL;
}

static const char *read_duration(const char *text, struct settings *settings)
{
    uint64_t ns = 0;
    const char *problem = duration_parse(text, &ns);

    if (!problem && ns == 0)
        problem = "is zero";
    if (!problem && settings->starts_paused)
        problem = "cannot be combined with a manual start";
    if (!problem)
        settings->duration_ns = ns;
    return problem;
}

static bool is_whole_number(const char *text, uint64_t *number)
{
    const size_t digits = strspn(text, "0123456789");

    if (digits == 0 || digits > 9 || text[digits] != '\0')
        return false;
    *number = strtoul(text, NULL, 10);
    return true;
}

static int signal_named(const char *name)
{
    uint64_t number = 0;

    if (strncasecmp(name, "SIG", 3) == 0)
        name += 3;
    if (is_whole_number(name, &number))
        return (int)number;
    if (strcasecmp(name, "RTMIN") == 0 ||
        (strncasecmp(name, "RTMIN+", 6) == 0 && is_whole_number(name + 6, &number)))
        return SIGRTMIN + (int)number;
    if (strcasecmp(name, "RTMAX") == 0 ||
        (strncasecmp(name, "RTMAX-", 6) == 0 && is_whole_number(name + 6, &number)))
        return SIGRTMAX - (int)number;
    for (int candidate = 1; candidate <= SIGSYS; candidate++) {
        if (signal_name(candidate) && strcasecmp(name, signal_name(candidate)) == 0)
            return candidate;
    }
    return 0;
}

static const char *read_toggle(const char *text, struct settings *settings)
{
    static const int unusable[] = {SIGKILL, SIGSTOP, SIGPROF, SIGSEGV, SIGBUS,
                                   SIGILL,  SIGFPE,  SIGTRAP, SIGABRT, SIGSYS};
    const int number = signal_named(text);

    if (number <= 0 || number > SIGRTMAX || (number > SIGSYS && number < SIGRTMIN))
        return "is not a signal, such as USR2";
    for (size_t i = 0; i < sizeof unusable / sizeof *unusable; i++) {
        if (number == unusable[i])
            return "is a reserved signal (try USR2)";
    }
    settings->toggle_signal = number;
    return NULL;
}

static const char *read_rotate(const char *text, struct settings *settings)
{
    uint64_t ns = 0;
    const char *problem = duration_parse(text, &ns);

    if (!problem && ns < NS_PER_S)
        problem = "is under 1s";
    if (!problem)
        settings->rotate_ns = ns;
    return problem;
}

static const char *read_keep(const char *text, struct settings *settings)
{
    uint64_t count = 0;

    if (!is_whole_number(text, &count) || count == 0)
        return "is not a number of files, from 1 up";
    if (!settings->rotate_ns)
        return "needs SAMPLER_ROTATE";
    settings->keep = count;
    return NULL;
}

static const char *read_safe_filters(const char *text, struct settings *settings)
{
    return is_whole_number(text, &settings->safe_filters) ? NULL : "is not a number of filters";
}

static enum wish wish_of(const char *text)
{
    return strcasecmp(text, "on") == 0                              ? WISH_ON
           : strcasecmp(text, "off") == 0 || strcmp(text, "0") == 0 ? WISH_OFF
                                                                    : WISH_NONE;
}

/* 4096, 64k, 64KB and 64KiB. Returns 0 for anything else. */
static uint64_t bytes_in(const char *text)
{
    static const char prefixes[] = "kKmMgG";
    const size_t digits = strspn(text, "0123456789");
    const char *unit = text + digits + strspn(text + digits, " ");
    const char *const prefix = *unit ? strchr(prefixes, *unit) : NULL;

    if (prefix)
        unit += strcasecmp(unit + 1, "iB") == 0 ? 2 : 1;
    if (digits > 10 || (*unit && strcasecmp(unit, "B") != 0))
        return 0;
    return digits ? strtoull(text, NULL, 10) << (prefix ? (prefix - prefixes) / 2 * 10 + 10 : 0)
                  : 0;
}

static const char *read_heap(const char *text, struct settings *settings)
{
    const uint64_t bytes = bytes_in(text);

    settings->heap = wish_of(text);
    if (settings->heap != WISH_NONE)
        return NULL;
    if (bytes == 0 || bytes > 1 << 30)
        return "is not on, off or a number of bytes up to 1G, such as 64k";
    settings->heap = WISH_ON;
    settings->heap_period = bytes;
    return NULL;
}

static const char *read_locks(const char *text, struct settings *settings)
{
    settings->locks = strcmp(text, "1") == 0 ? WISH_ON : wish_of(text);
    return settings->locks == WISH_NONE ? "is not on or off" : NULL;
}

static const struct setting {
    const char *name;
    const char *(*read)(const char *text, struct settings *settings);
    const char *instead;
} table[] = {
    {"SAMPLER_INTERVAL", read_interval, "sampling every 1ms"},
    {"SAMPLER_CLOCK", read_clock, "using auto"},
    {"SAMPLER_START", read_start, "starting now"},
    {"SAMPLER_DURATION", read_duration, "sampling to the end"},
    {"SAMPLER_TOGGLE", read_toggle, "no signal will pause sampling"},
    {"SAMPLER_ROTATE", read_rotate, "writing one file"},
    {"SAMPLER_KEEP", read_keep, "deleting no file"},
    {"SAMPLER_HEAP", read_heap, "ignoring it"},
    {"SAMPLER_LOCKS", read_locks, "ignoring it"},
    {"SAMPLER_SAFE_FILTERS", read_safe_filters, "trusting none"},
};

/* A file of settings that was saved on Windows leaves a carriage return on each value. */
static void copy_trimmed(const char *value, char *copy, size_t capacity)
{
    value += strspn(value, " \t");
    size_t size = strnlen(value, capacity - 1);
    while (size > 0 && strchr(" \t\r\n", value[size - 1]))
        size--;
    memcpy(copy, value, size);
    copy[size] = '\0';
}

struct settings settings_read(settings_lookup *lookup, settings_complaint *complain)
{
    struct settings settings = {.output = lookup("SAMPLER_OUTPUT"),
                                .interval_ns = NS_PER_MS,
                                .heap_period = DEFAULT_HEAP_PERIOD};

    for (const struct setting *row = table; row < table + sizeof table / sizeof *table; row++) {
        const char *value = lookup(row->name);
        char text[128];
        if (!value)
            continue;
        copy_trimmed(value, text, sizeof text);
        const char *problem = text[0] ? row->read(text, &settings) : NULL;
        if (problem && complain)
            complain(row->name, text, problem, row->instead);
    }
    return settings;
}
