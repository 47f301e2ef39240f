#include "signal/rule_cache.h"

#include "signal/derive.h"
#include "signal/lock.h"

/* Deriving a rule takes about a microsecond, and ticks reach all processors at the same moment. */
#define GATE_PATIENCE_NS (100 * NS_PER_US)

LARGE_VARIABLE struct rule_cache_entry rule_cache[1 << RULE_CACHE_SET_BITS][RULE_CACHE_WAYS];

static struct lock gate;
static SIGNAL_SAFE_TLS volatile unsigned freezes;
static unsigned evictions;

/* The thread that is forking holds the gate already, and is sampled as it returns. */
static bool enter_gate(void)
{
    return freezes > 0 || lock_try_for(&gate, GATE_PATIENCE_NS);
}

static void leave_gate(void)
{
    if (freezes == 0)
        lock_release(&gate);
}

bool rule_cache_get(const struct module *module, uint64_t frame, struct rule *rule)
{
    struct rule_cache_entry *set = rule_cache_set_of(frame);
    unsigned way = 0;
    uint64_t word;

    if (rule_cache_find(frame, rule))
        return true;
    if (!enter_gate())
        return false;
    *rule = derive_rule(module, module->bias + frame_address(frame), NULL);
    memcpy(&word, rule, sizeof word);

    while (way < RULE_CACHE_WAYS && set[way].check != 0)
        way++;
    struct rule_cache_entry *entry =
        &set[way < RULE_CACHE_WAYS ? way : evictions++ % RULE_CACHE_WAYS];
    atomic_store_explicit(&entry->rule, word, memory_order_relaxed);
    atomic_store_explicit(&entry->check, frame ^ word, memory_order_relaxed);
    leave_gate();
    return true;
}

uintptr_t rule_cache_function_start(const struct module *module, uintptr_t address)
{
    uintptr_t start = 0;

    if (enter_gate()) {
        derive_rule(module, address, &start);
        leave_gate();
    }
    return start;
}

bool rule_cache_try_freeze(void)
{
    if (!enter_gate())
        return false;
    freezes++;
    return true;
}

void rule_cache_thaw(void)
{
    freezes--;
    leave_gate();
}
