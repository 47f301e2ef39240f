/* What a profile measures. Every sample and amount holds a value in its metric's unit, and only
 * this file knows how to put one into words. */
#ifndef MODEL_METRIC_H
#define MODEL_METRIC_H

#include "base/text.h"

/* Files of the first three kinds can be merged, and the later kind is then that of the whole. */
enum metric_kind {
    METRIC_CPU,
    METRIC_WALL,
    METRIC_SAMPLES, /* counts that stand for time without saying how much, as in folded stacks */
    METRIC_OTHER,   /* known only by its name and unit */
};

enum unit { UNIT_NANOSECONDS, UNIT_BYTES, UNIT_COUNT };

struct metric {
    enum metric_kind kind;
    enum unit unit;
    const char *name, *unit_name; /* as pprof has them: inuse_space, bytes */
    double period;                /* the value between two samples, as asked; 0 if not known */
};

/* Of any kind but METRIC_OTHER. */
struct metric metric_of(enum metric_kind kind, double period);

bool metrics_are_equal(const struct metric *a, const struct metric *b);

static inline bool metric_is_clock(const struct metric *metric)
{
    return metric->kind == METRIC_CPU || metric->kind == METRIC_WALL;
}

/* Then a slower machine gives more of it. */
static inline bool metric_is_time(const struct metric *metric)
{
    return metric->unit == UNIT_NANOSECONDS || metric->kind == METRIC_SAMPLES;
}

/* For a format or a merge that needs time, a unit of anything else weighs a millisecond. */
static inline double metric_ns_per_unit(const struct metric *metric)
{
    return metric->unit == UNIT_NANOSECONDS ? 1 : 1e6;
}

static inline const char *metric_noun(const struct metric *metric)
{
    return metric->kind == METRIC_OTHER ? metric->name : "time";
}

/* 0 for a value that is not time. */
static inline double metric_seconds(const struct metric *metric, double value)
{
    return metric_is_time(metric) ? value * metric_ns_per_unit(metric) / 1e9 : 0;
}

struct phrase metric_format(const struct metric *metric, double value); /* "1.50 MiB" */
const char *metric_heading(const struct metric *metric);                /* of a column of those */

/* What follows such a figure: "of CPU", "of inuse_space", "inuse_objects". */
struct phrase metric_suffix(const struct metric *metric);

#endif
