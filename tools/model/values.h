/* What sampler's own files can measure besides time, as --value names it. docs/heap.md and
 * docs/locks.md say what each means. */
#ifndef MODEL_VALUES_H
#define MODEL_VALUES_H

#include "model/amount.h"
#include "model/metric.h"

/* Those of one option are in the order of pprof's sample types. */
enum value {
    VALUE_NONE, /* time, or whatever another profiler's file measures */
    VALUE_ALLOC_OBJECTS,
    VALUE_ALLOC_SPACE,
    VALUE_INUSE_OBJECTS,
    VALUE_INUSE_SPACE,
    VALUE_PEAK_SPACE,
    VALUE_CONTENTIONS,
    VALUE_DELAY,
    VALUE_DELAY_CAUSED,
    VALUE_COUNT,
};

/* A set of values has a bit for each. */
#define VALUE_BIT(value) (1U << (value))

enum {
    HEAP_VALUES = VALUE_BIT(VALUE_CONTENTIONS) - VALUE_BIT(VALUE_ALLOC_OBJECTS),
    LOCK_VALUES = VALUE_BIT(VALUE_COUNT) - VALUE_BIT(VALUE_CONTENTIONS),
    /* Of the blocks that were in use at one moment. */
    HELD_VALUES = VALUE_BIT(VALUE_CONTENTIONS) - VALUE_BIT(VALUE_INUSE_OBJECTS),
    /* Those that are not counts. */
    HEADLINE_VALUES = (HEAP_VALUES | LOCK_VALUES) &
                      ~(VALUE_BIT(VALUE_ALLOC_OBJECTS) | VALUE_BIT(VALUE_INUSE_OBJECTS) |
                        VALUE_BIT(VALUE_CONTENTIONS)),
};

/* An allocation, or a wait for a lock. Its ids are as in a sample. */
struct event {
    double amount; /* in bytes or nanoseconds */
    double weight; /* how many like it it stands for */
    float period;  /* the mean amount from one sample to the next, or 0 */
    uint32_t stack, thread, labels;
};

struct value_facts {
    const char *name;
    enum unit unit;
    const char *meaning; /* follows a figure */
};

extern const struct value_facts value_facts[VALUE_COUNT];

/* VALUE_NONE for NULL, or for any other name. */
enum value value_named(const char *name);

struct metric value_metric(enum value value, double period);

/* "256.00 MiB ±22.00 MiB still in use" */
struct phrase value_in_words(enum value value, struct amount all);

/* "±22.00 MiB", or nothing for a figure that is exact. */
struct phrase value_margin_in_words(const struct metric *metric, struct amount part,
                                    struct amount whole);

/* The option of `record` that gives it: "heap" or "locks". */
const char *value_option(enum value value);

/* ", alloc_space, delay" */
struct phrase value_names(unsigned values);

#endif
