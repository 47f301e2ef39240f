#include "signal/unwind/rule_cache.h"

#include "signal/base/fork.h"
#include "signal/base/lock.h"
#include "signal/unwind/derive.h"

/* Deriving a rule takes about a microsecond, and ticks reach all processors at the same moment. */
#define LOCK_PATIENCE_NS (100 * NS_PER_US)

/* It starts small, since each page in use costs a fault once and a TLB miss in most samples. */
enum { FIRST_SET_COUNT = 128, MAX_SET_COUNT = 16384 };

struct rule_cache_entry rule_cache[MAX_SET_COUNT][RULE_CACHE_WAYS];
_Atomic uint32_t rule_cache_set_count = FIRST_SET_COUNT;

static struct lock lock;
static SIGNAL_SAFE_TLS volatile unsigned forks;
static unsigned additions;

/* The thread that is forking holds the lock already, and is sampled as it returns. */
static bool take_lock(void)
{
    return forks > 0 || lock_try_for(&lock, LOCK_PATIENCE_NS);
}

static void release_lock(void)
{
    if (forks == 0)
        lock_release(&lock);
}

static void store(struct rule_cache_entry *entry, uint64_t frame, uint64_t word)
{
    atomic_store_explicit(&entry->rule, word, memory_order_relaxed);
    atomic_store_explicit(&entry->check, frame ^ word, memory_order_relaxed);
}

static void put(uint64_t frame, uint64_t word)
{
    struct rule_cache_entry *set = rule_cache_set_of(frame);
    unsigned way = 0;

    while (way < RULE_CACHE_WAYS && set[way].check != 0)
        way++;
    store(&set[way < RULE_CACHE_WAYS ? way : additions % RULE_CACHE_WAYS], frame, word);
}

/* A reader that looks meanwhile may miss, and no worse. */
static void double_sets(void)
{
    const uint32_t before = rule_cache_set_count;

    /* Read before it is written, a fresh page would fault twice. */
    memset(rule_cache[before], 0, before * sizeof *rule_cache);
    rule_cache_set_count = 2 * before;
    for (uint32_t set = 0; set < before; set++) {
        for (unsigned way = 0; way < RULE_CACHE_WAYS; way++) {
            struct rule_cache_entry *entry = &rule_cache[set][way];
            const uint64_t word = entry->rule, frame = entry->check ^ word;
            if (rule_cache_set_of(frame) != rule_cache[set] && frame != 0) {
                put(frame, word);
                store(entry, 0, 0);
            }
        }
    }
}

bool rule_cache_get(const struct module *module, uint64_t frame, struct rule *rule)
{
    uint64_t word;

    if (rule_cache_find(frame, rule))
        return true;
    if (!take_lock())
        return false;
    *rule = derive_rule(module, module->bias + frame_address(frame), NULL);
    memcpy(&word, rule, sizeof word);
    if (++additions > 3 * rule_cache_set_count / 2 && rule_cache_set_count < MAX_SET_COUNT)
        double_sets();
    put(frame, word);
    release_lock();
    return true;
}

uintptr_t rule_cache_function_start(const struct module *module, uintptr_t address)
{
    uintptr_t start = 0;

    if (take_lock()) {
        derive_rule(module, address, &start);
        release_lock();
    }
    return start;
}

bool rule_cache_try_lock(void)
{
    if (!take_lock())
        return false;
    forks++;
    return true;
}

void rule_cache_unlock(void)
{
    forks--;
    release_lock();
}

AFTER_FORK(rule_cache_unlock);
