#include "signal/sample/warm_up.h"

#include "signal/unwind/rules/rule_cache.h"

enum { MAX_FRAMES = 47 };

struct last_stack {
    uint32_t count;
    uint32_t hashes[MAX_FRAMES];
};

THREAD_PART(struct last_stack, last_stack_of);

HOT void warm_up_for_signal(void)
{
    const struct thread *const thread = current_thread;

    __builtin_prefetch((const void *)sys_read_clock);
    __builtin_prefetch((const void *)__errno_location);
    PREFETCH_SECTION(hot_data);
    if (thread)
        prefetch_range(thread, thread->parts + (__stop_thread_parts - __start_thread_parts));
    PREFETCH_SECTION(hot_code);
}

HOT void warm_up_for_walk(const struct thread *thread)
{
    const struct last_stack *const last = last_stack_of(thread);
    const struct rule_cache_view view = rule_cache_view();

    for (unsigned i = 0; i < last->count; i++)
        __builtin_prefetch(rule_cache_set_of(view, last->hashes[i]));
}

/* The innermost frame is seldom the same again. */
HOT void warm_up_remember(const struct thread *thread, const struct trace *trace)
{
    struct last_stack *const last = last_stack_of(thread);

    last->count = 0;
    for (uint32_t i = 1; i < trace->depth && i <= MAX_FRAMES; i++)
        last->hashes[last->count++] = (uint32_t)rule_cache_hash(trace->frames[i]);
}
