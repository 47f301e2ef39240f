#include "signal/unwind/rules/rule_cache.h"

#include "signal/base/footprint.h"
#include "signal/base/libc.h"
#include "signal/base/sys.h"

/* It starts small, since each page in use costs a fault once and a TLB miss in most samples. */
enum { FIRST_BITS = 7, MAX_BITS = 14 };

static BULKY _Alignas(sizeof(rule_cache_set)) rule_cache_set first_sets[1 << FIRST_BITS];
HOT_DATA const char *_Atomic rule_cache_table = (const char *)first_sets + FIRST_BITS;

static HOT_DATA unsigned additions, next_growth = 3 << FIRST_BITS >> 1;

static void store(struct rule_cache_entry *entry, uint64_t frame, uint64_t word)
{
    atomic_store_explicit(&entry->rule, word, memory_order_relaxed);
    atomic_store_explicit(&entry->check, frame ^ word, memory_order_relaxed);
}

static HOT_ON_MISS void put(const char *table, uint64_t frame, uint64_t word)
{
    struct rule_cache_entry *set =
        rule_cache_set_of(rule_cache_view_of(table), rule_cache_hash(frame));
    unsigned way = 0;

    while (way < RULE_CACHE_WAYS && set[way].check != 0)
        way++;
    store(&set[way < RULE_CACHE_WAYS ? way : additions % RULE_CACHE_WAYS], frame, word);
}

/* Another thread may still be reading the old sets, so they stay mapped. It may miss, no worse. */
static void double_sets(void)
{
    const unsigned bits = (uintptr_t)rule_cache_table % sizeof(rule_cache_set);
    const size_t size = sizeof(rule_cache_set) << bits;
    struct rule_cache_entry *const old = (struct rule_cache_entry *)(rule_cache_table - bits);
    char *const sets = bits < MAX_BITS ? footprint_take(2 * size, FOOTPRINT_GROWTH) : NULL;

    if (!sets)
        return;
    memset(sets, 0, 2 * size); /* read before it is written, a fresh page would fault twice */
    for (const struct rule_cache_entry *entry = old; entry < old + size / sizeof *old; entry++) {
        if (entry->check != entry->rule)
            put(sets + bits + 1, entry->check ^ entry->rule, entry->rule);
    }
    rule_cache_table = sets + bits + 1;
    if (bits > FIRST_BITS && libc_is_single_threaded())
        footprint_give_back(old, size, FOOTPRINT_GROWTH);
    else if (bits > FIRST_BITS)
        sys(madvise, old, size, MADV_DONTNEED);
}

HOT_ON_MISS void rule_cache_add(uint64_t frame, struct rule rule)
{
    uint64_t word;

    memcpy(&word, &rule, sizeof word);
    if (++additions == next_growth) {
        next_growth *= 2;
        double_sets();
    }
    put(rule_cache_table, frame, word);
}
