#include "settings/duration.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

static const struct unit {
    char name[8];
    double ns;
    bool is_rate;
} units[] = {
    {"ns", 1, false},         {"us", 1e3, false},   {"\u00b5s", 1e3, false},
    {"\u03bcs", 1e3, false},  {"usec", 1e3, false}, {"ms", 1e6, false},
    {"msec", 1e6, false},     {"s", 1e9, false},    {"sec", 1e9, false},
    {"seconds", 1e9, false},  {"m", 60e9, false},   {"min", 60e9, false},
    {"minutes", 60e9, false}, {"h", 3600e9, false}, {"d", 86400e9, false},
    {"hz", 1e9, true},        {"khz", 1e6, true},
};

/* Besides ASCII's blanks, the no-break spaces that word processors put before a unit. */
static const char *skip_blanks(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\r\n");
        if (strncmp(text, "\u00a0", 2) == 0)
            text += 2;
        else if (strncmp(text, "\u202f", 3) == 0)
            text += 3;
        else
            return text;
    }
}

static const struct unit *find_unit(const char *text)
{
    for (const struct unit *unit = units; unit < units + sizeof units / sizeof *units; unit++) {
        size_t i = 0;
        while (unit->name[i] &&
               unit->name[i] == (text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]))
            i++;
        if (unit->name[i] == '\0' && *skip_blanks(text + i) == '\0')
            return unit;
    }
    return NULL;
}

static size_t read_digits(const char **text, double *value)
{
    size_t count = 0;

    for (; **text >= '0' && **text <= '9'; ++*text, count++)
        *value = *value * 10 + (**text - '0');
    return count;
}

const char *duration_parse(const char *text, uint64_t *ns)
{
    double value = 0;
    size_t decimals = 0;

    text = skip_blanks(text);
    const size_t digits = read_digits(&text, &value);
    const bool comma_after_nonzero = *text == ',' && value > 0;
    if (*text == '.' || *text == ',') {
        text++;
        decimals = read_digits(&text, &value);
    }
    if (digits + decimals == 0)
        return "is not a length of time, such as 1ms or 30s";
    if (comma_after_nonzero && decimals == 3)
        return "is ambiguous: its comma could mark thousands or a fraction";
    for (size_t i = 0; i < decimals; i++)
        value /= 10;

    text = skip_blanks(text);
    if (*text == '\0')
        return "is ambiguous without a unit (us, ms, s, min, h or Hz)";
    const struct unit *unit = find_unit(text);
    if (!unit)
        return "has an unknown unit (use us, ms, s, min, h or Hz)";
    if (unit->is_rate && value == 0)
        return "is a rate of zero";

    value = unit->is_rate ? unit->ns / value : unit->ns * value;
    if (!(value < 4e18))
        return "is too long";
    *ns = (uint64_t)(2 * value + 1) / 2;
    return NULL;
}
