#include "model/values.h"

#include <stdlib.h>
#include <string.h>

const struct value_facts value_facts[VALUE_COUNT] = {
    [VALUE_ALLOC_OBJECTS] = {"alloc_objects", UNIT_COUNT, "allocations"},
    [VALUE_ALLOC_SPACE] = {"alloc_space", UNIT_BYTES, "allocated"},
    [VALUE_INUSE_OBJECTS] = {"inuse_objects", UNIT_COUNT, "blocks still in use"},
    [VALUE_INUSE_SPACE] = {"inuse_space", UNIT_BYTES, "still in use"},
    [VALUE_PEAK_SPACE] = {"peak_space", UNIT_BYTES, "in use at the peak"},
    [VALUE_CONTENTIONS] = {"contentions", UNIT_COUNT, "waits for locks"},
    [VALUE_DELAY] = {"delay", UNIT_NANOSECONDS, "of waiting for locks"},
    [VALUE_DELAY_CAUSED] = {"delay_caused", UNIT_NANOSECONDS, "of waiting caused by lock holders"},
};

enum value value_named(const char *name)
{
    for (enum value value = VALUE_NONE + 1; name && value < VALUE_COUNT; value++) {
        if (strcmp(value_facts[value].name, name) == 0)
            return value;
    }
    return VALUE_NONE;
}

struct metric value_metric(enum value value, double period)
{
    static const char *const unit_names[] = {"nanoseconds", "bytes", "count"};
    const struct value_facts *facts = &value_facts[value];

    return (struct metric){METRIC_OTHER, facts->unit, facts->name, unit_names[facts->unit],
                           facts->unit == UNIT_BYTES ? period : 0};
}

struct phrase value_margin_in_words(const struct metric *metric, struct amount part,
                                    struct amount whole)
{
    const double margin = amount_value_margin(part, whole);

    if (margin < 1)
        return (struct phrase){""};
    struct phrase figure = metric_format(metric, margin);

    if (metric->unit == UNIT_BYTES && margin >= 1024) { /* two digits say enough */
        char *unit;
        const double size = strtod(figure.text, &unit);
        figure = phrase_of("%.*f%s", size < 9.95, size, unit);
    }
    return phrase_of("%s%s", text_is_unicode() ? "±" : "+-", figure.text);
}

struct phrase value_in_words(enum value value, struct amount all)
{
    const struct metric metric = value_metric(value, 0);
    const struct phrase margin = value_margin_in_words(&metric, all, all);

    return phrase_of("%s %s%s%s",
                     all.value > 0 || metric.unit != UNIT_NANOSECONDS
                         ? metric_format(&metric, all.value).text
                         : "0 s",
                     margin.text, *margin.text ? " " : "", value_facts[value].meaning);
}

const char *value_option(enum value value)
{
    return VALUE_BIT(value) & HEAP_VALUES ? "heap" : "locks";
}

struct phrase value_names(unsigned values)
{
    struct phrase names = {""};

    for (enum value value = VALUE_NONE + 1; value < VALUE_COUNT; value++) {
        if (values & VALUE_BIT(value))
            names = phrase_of("%s, %s", names.text, value_facts[value].name);
    }
    return names;
}
