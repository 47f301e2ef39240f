#include "signal/sample/warm_up.h"

#include "signal/unwind/rule_cache.h"

enum { MAX_HINTS = 63 };

struct last_stack {
    uint16_t count;
    uint16_t hints[MAX_HINTS];
};

THREAD_PART(struct last_stack, last_stack_of);

HOT void warm_up_for_walk(const struct thread *thread)
{
    const struct last_stack *const last = last_stack_of(thread);
    const char *const table = rule_cache_table;

    for (unsigned i = 0; i < last->count; i++)
        __builtin_prefetch(rule_cache_set_at(table, last->hints[i]));
}

/* The innermost frame is seldom the same again. */
HOT void warm_up_remember(const struct thread *thread, const struct trace *trace)
{
    struct last_stack *const last = last_stack_of(thread);

    last->count = 0;
    for (uint32_t i = 1; i < trace->depth && i <= MAX_HINTS; i++)
        last->hints[last->count++] = (uint16_t)rule_cache_hash(trace->frames[i]);
}
