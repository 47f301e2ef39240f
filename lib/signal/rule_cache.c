#include "signal/rule_cache.h"

#include "signal/derive.h"
#include "signal/lock.h"

enum { WAYS = 4, SET_BITS = 13 };

/* Deriving a rule takes about a microsecond, and ticks reach all processors at the same moment. */
#define GATE_PATIENCE_NS (100 * NS_PER_US)

/* The frame is stored XORed with its rule, so a reader cannot mistake half of an update for a hit.
 */
struct entry {
    _Atomic uint64_t check;
    _Atomic uint64_t rule;
};

static _Alignas(64) struct entry sets[1 << SET_BITS][WAYS];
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

static __attribute__((noinline)) bool fill(struct entry *set, const struct module *module,
                                           uint64_t frame, struct rule *rule)
{
    unsigned way = 0;
    uint64_t word;

    if (!enter_gate())
        return false;
    *rule = derive_rule(module, module->bias + frame_address(frame), NULL);
    memcpy(&word, rule, sizeof word);

    while (way < WAYS && set[way].check != 0)
        way++;
    struct entry *entry = &set[way < WAYS ? way : evictions++ % WAYS];
    atomic_store_explicit(&entry->rule, word, memory_order_relaxed);
    atomic_store_explicit(&entry->check, frame ^ word, memory_order_relaxed);
    leave_gate();
    return true;
}

bool rule_cache_get(const struct module *module, uint64_t frame, struct rule *rule)
{
    struct entry *set = sets[frame * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SET_BITS)];

    for (unsigned way = 0; way < WAYS; way++) {
        const uint64_t word = atomic_load_explicit(&set[way].rule, memory_order_relaxed);
        if ((atomic_load_explicit(&set[way].check, memory_order_relaxed) ^ word) == frame) {
            memcpy(rule, &word, sizeof word);
            return true;
        }
    }
    return fill(set, module, frame, rule);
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

void rule_cache_freeze(void)
{
    if (freezes == 0)
        lock_take(&gate);
    freezes++;
}

void rule_cache_thaw(void)
{
    freezes--;
    leave_gate();
}
