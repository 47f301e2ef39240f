#include "import/pprof_values.h"

#include <string.h>
#include <sys/param.h>

#include "base/message.h"
#include "base/text.h"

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
    const char *typed = file->profile->wanted_value;
    const char *wanted = typed ? typed : pprof_text(file, file->numbers[PPROF_DEFAULT_SAMPLE_TYPE]);

    for (long column = values->weight_column; column >= 0; column--) {
        const struct value_type type = type_at(file, column);
        if (*wanted && strcmp(type.name, wanted) == 0)
            values->weight_column = column;
        if (strcmp(type.unit, "count") == 0)
            values->count_column = column;
    }
    if (typed && !file->has_failed && strcmp(type_at(file, values->weight_column).name, typed) != 0)
        file->has_failed = !complain("%s has no value called %s; it has %s", file->name, typed,
                                     names_but(file, -1).text);
    file->profile->has_wanted_value = true;
}

static void choose_scale(struct pprof_file *file, struct pprof_values *values,
                         struct value_type type)
{
    struct profile *profile = file->profile;
    const struct value_type period = type_from(file, file->period_type);
    const bool counts_samples = text_starts_with(type.name, "sample");

    values->ns_per_sample = MIN((double)file->numbers[PPROF_PERIOD] * ns_in(period.unit), 1e18);
    values->ns_per_unit = ns_in(type.unit);
    if (values->ns_per_unit == 0) {
        values->count_column = values->weight_column;
        values->ns_per_unit = counts_samples ? values->ns_per_sample : 0;
    }
    if (values->ns_per_unit > 0) {
        profile->interval_ns = MAX(profile->interval_ns, (uint64_t)values->ns_per_sample);
        profile->is_wall_clock |=
            text_starts_with(counts_samples ? period.name : type.name, "wall");
    } else {
        values->ns_per_unit = NOMINAL_NS;
        profile->has_bare_counts = true;
    }
}

struct pprof_values pprof_values_choose(struct pprof_file *file)
{
    struct pprof_values values = {(long)file->sample_types.count - 1, -1, 0, 0};
    struct profile *profile = file->profile;

    choose_columns(file, &values);
    const struct value_type type = type_at(file, values.weight_column);
    const struct phrase others = names_but(file, values.weight_column);

    choose_scale(file, &values, type);
    if (!*type.name || text_starts_with(type.name, "sample") || strcasestr(type.name, "cpu") ||
        text_starts_with(type.name, "wall"))
        return values;
    profile->measure = (struct value_type){
        type.name, ns_in(type.unit) > 0 ? profile_text(profile, "nanoseconds") : type.unit};
    if (!profile->wanted_value)
        profile_warn(profile, "%s measures %s (%s)" PPROF_NOT_CPU "%s%s", file->name, type.name,
                     type.unit, *others.text ? ". --value takes its others: " : "", others.text);
    return values;
}
