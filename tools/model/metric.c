#include "model/metric.h"

#include <string.h>

#include "base/memory.h"

struct metric metric_of(enum metric_kind kind, double period)
{
    if (kind == METRIC_SAMPLES)
        return (struct metric){kind, UNIT_COUNT, "samples", "count", 1};
    return (struct metric){kind, UNIT_NANOSECONDS, kind == METRIC_WALL ? "wall" : "cpu",
                           "nanoseconds", period};
}

bool metrics_are_equal(const struct metric *a, const struct metric *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->unit_name, b->unit_name) == 0;
}

struct phrase metric_format(const struct metric *metric, double value)
{
    static const char *const multiples[] = {"KiB", "MiB", "GiB", "TiB"};
    size_t multiple = 0;

    if (metric->unit != UNIT_BYTES)
        return metric->unit == UNIT_COUNT ? in_digits(value) : in_time_units(value);
    if (value < 1024)
        return counted(value, "byte");
    for (value /= 1024; value >= 1024 && multiple + 1 < LENGTH(multiples); multiple++)
        value /= 1024;
    return phrase_of("%.2f %s", value, multiples[multiple]);
}

const char *metric_heading(const struct metric *metric)
{
    static const char *const headings[] = {"time", "bytes", "count"};

    return metric->kind == METRIC_SAMPLES ? "samples" : headings[metric->unit];
}

struct phrase metric_suffix(const struct metric *metric)
{
    static const char *const suffixes[] = {"of CPU", "of thread time", "counts"};

    if (metric->kind != METRIC_OTHER)
        return phrase_of("%s", suffixes[metric->kind]);
    if (metric->unit != UNIT_COUNT)
        return phrase_of("of %s", metric->name);
    return strcmp(metric->unit_name, "count") == 0
               ? phrase_of("%s", metric->name)
               : phrase_of("%s of %s", metric->unit_name, metric->name);
}
