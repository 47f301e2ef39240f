#include "import/foreign/pprof_values.h"

#include <string.h>
#include <sys/param.h>

#include "base/message.h"
#include "base/text.h"

struct value_type {
    const char *name, *unit;
};

static struct value_type type_from(struct pprof_file *file, struct bytes message)
{
    uint64_t fields[PPROF_TYPE_FIELDS] = {0};

    pprof_numbers(file, message, fields, LENGTH(fields));
    return (struct value_type){pprof_text(file, fields[PPROF_TYPE_NAME]),
                               pprof_text(file, fields[PPROF_TYPE_UNIT])};
}

/* 0 if it is no unit of time. */
static double ns_in(const char *unit)
{
    static const struct {
        const char *brief, *full;
        double ns;
    } units[] = {{"ns", "nanosecond", 1},
                 {"us", "microsecond", 1e3},
                 {"ms", "millisecond", 1e6},
                 {"s", "second", 1e9}};

    for (size_t i = 0; i < LENGTH(units); i++) {
        if (strcmp(unit, units[i].brief) == 0 || text_starts_with(unit, units[i].full))
            return units[i].ns;
    }
    return 0;
}

static struct value_type type_at(struct pprof_file *file, long column)
{
    return type_from(file, file->sample_types.items[column]);
}

/* "alloc_objects, alloc_space" */
static struct phrase names_but(struct pprof_file *file, long left_out)
{
    struct phrase names = {""};

    for (long column = 0; column < (long)file->sample_types.count; column++) {
        if (column != left_out)
            names = phrase_of("%s%s%s", names.text, *names.text ? ", " : "",
                              type_at(file, column).name);
    }
    return names;
}

/* Unless the user says, it is the one that pprof shows: the default, or else the last. */
static void choose_columns(struct pprof_file *file, struct pprof_values *values)
{
    const char *typed = file->profile->query.wanted_value;
    const char *wanted = typed ? typed : pprof_text(file, file->numbers[PPROF_DEFAULT_SAMPLE_TYPE]);

    for (long column = values->weight_column; column >= 0; column--) {
        const struct value_type type = type_at(file, column);
        if (*wanted && strcmp(type.name, wanted) == 0)
            values->weight_column = column;
    }
    if (typed && !file->has_failed && strcmp(type_at(file, values->weight_column).name, typed) != 0)
        file->has_failed = !complain("%s has no value called %s; it has %s", file->name, typed,
                                     names_but(file, -1).text);
    file->profile->intake.has_wanted_value = true;
}

/* The column in this unit that is nearest to the weight's, as inuse_objects is to inuse_space. */
static long column_in(struct pprof_file *file, long weight, const char *unit, long step)
{
    for (long column = weight; column >= 0 && column < (long)file->sample_types.count;
         column += step) {
        if (strcmp(type_at(file, column).unit, unit) == 0)
            return column;
    }
    return step < 0 ? column_in(file, weight, unit, 1) : -1;
}

static struct metric choose_metric(struct pprof_file *file, struct pprof_values *values)
{
    const struct value_type type = type_at(file, values->weight_column);
    const struct value_type period_type = type_from(file, file->period_type);
    const double period = (double)file->numbers[PPROF_PERIOD];
    const double period_ns = MIN(period * ns_in(period_type.unit), 1e18);
    const bool counts_samples = text_starts_with(type.name, "sample");
    const bool is_wall = text_starts_with(counts_samples ? period_type.name : type.name, "wall");
    const bool is_clock = !*type.name || counts_samples || is_wall || strcasestr(type.name, "cpu");
    const double ns = ns_in(type.unit) > 0 ? ns_in(type.unit) : counts_samples ? period_ns : 0;

    values->scale = ns > 0 ? ns : 1;
    values->count_column = ns_in(type.unit) == 0 && is_clock
                               ? values->weight_column
                               : column_in(file, values->weight_column, "count", -1);
    if (ns > 0 && period_ns > 0 && values->count_column < 0) {
        values->period_column = values->weight_column;
        values->period = period_ns / ns;
    } else if (ns == 0 && !is_clock && period > 0) {
        values->period_column = column_in(file, values->weight_column, period_type.unit,
                                          strcmp(type.unit, "count") == 0 ? 1 : -1);
        values->period = period;
    }
    if (is_clock)
        return metric_of(ns == 0 ? METRIC_SAMPLES : is_wall ? METRIC_WALL : METRIC_CPU, period_ns);
    if (ns > 0)
        return (struct metric){METRIC_OTHER, UNIT_NANOSECONDS, type.name, "nanoseconds", period_ns};
    return (struct metric){METRIC_OTHER, strcmp(type.unit, "bytes") == 0 ? UNIT_BYTES : UNIT_COUNT,
                           type.name, *type.unit ? type.unit : "count",
                           values->period_column == values->weight_column ? period : 0};
}

struct pprof_values pprof_values_choose(struct pprof_file *file)
{
    struct pprof_values values = {(long)file->sample_types.count - 1, .period_column = -1};
    struct profile *profile = file->profile;

    choose_columns(file, &values);
    const struct metric metric = choose_metric(file, &values);
    const struct phrase others = names_but(file, values.weight_column);

    profile_measure(profile, metric);
    if (metric.kind == METRIC_OTHER && !profile->query.wanted_value) {
        const uint32_t id = profile_warn(
            profile, "%s measures %s (%s), not CPU time, and the figures are of that%s%s",
            file->name, metric.name, metric.unit_name,
            *others.text ? ". --value takes its others: " : "", others.text);
        profile->warnings.items[id].is_advice = true;
    }
    return values;
}
