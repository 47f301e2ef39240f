#include "signal/unwind/rule_cache.h"

#include "signal/base/footprint.h"
#include "signal/base/fork.h"
#include "signal/base/intern.h"
#include "signal/base/libc.h"
#include "signal/base/lock.h"
#include "signal/unwind/derive.h"
#include "signal/unwind/find_rule.h"
#include "signal/unwind/read_ahead.h"

/* Deriving a rule takes about a microsecond, and ticks reach all processors at the same moment. */
#define LOCK_PATIENCE_NS (100 * NS_PER_US)

/* An instruction to come has a key of its own: a planted return address may lie one byte on. */
#define INTERRUPTED (UINT64_C(1) << (FRAME_ADDRESS_BITS - 1))

/* It starts small, since each page in use costs a fault once and a TLB miss in most samples. */
enum { FIRST_BITS = 7, MAX_BITS = 14 };

static _Alignas(sizeof(rule_cache_set)) rule_cache_set first_sets[1 << FIRST_BITS];
HOT_DATA const char *_Atomic rule_cache_table = (const char *)first_sets + FIRST_BITS;

static HOT_DATA struct lock lock;
static SIGNAL_SAFE_TLS volatile unsigned forks;
static SIGNAL_SAFE_TLS volatile bool holds_lock;
static HOT_DATA unsigned additions, next_growth = 3 << FIRST_BITS >> 1;

/* The thread that is forking holds the lock already, and is sampled as it returns. */
static HOT_ON_MISS bool take_lock(void)
{
    holds_lock = forks > 0 || lock_try_for(&lock, LOCK_PATIENCE_NS);
    return holds_lock;
}

static void release_lock(void)
{
    holds_lock = false;
    if (forks == 0)
        lock_release(&lock);
}

void rule_cache_recover(void)
{
    if (holds_lock)
        release_lock();
}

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

static void remember(uint64_t frame, struct rule rule)
{
    uint64_t word;

    memcpy(&word, &rule, sizeof word);
    if (++additions == next_growth) {
        next_growth *= 2;
        double_sets();
    }
    put(rule_cache_table, frame, word);
}

/* The code that finds a rule, and the instruction that it will look at. */
static void prefetch_for_miss(uintptr_t pc)
{
    enum { CACHE_LINE_BYTES = 64, TO_SHARED_CACHE = 2 };
    extern const char __start_miss_code[] __attribute__((visibility("hidden")));
    extern const char __stop_miss_code[] __attribute__((visibility("hidden")));

    __builtin_prefetch((const void *)pc);
    for (const char *line = __start_miss_code; line < __stop_miss_code; line += CACHE_LINE_BYTES)
        __builtin_prefetch(line, 0, TO_SHARED_CACHE);
}

HOT bool rule_cache_get(const struct module *module, uintptr_t pc, bool interrupted,
                        struct rule *rule)
{
    const uint64_t frame =
        frame_at(module->id, pc - module->bias - !interrupted) | (interrupted ? INTERRUPTED : 0);

    if (rule_cache_find(rule_cache_view(), frame, rule))
        return true;
    prefetch_for_miss(pc);
    if (!take_lock())
        return false;
    *rule = find_rule(module, pc, interrupted);
    remember(frame, *rule);
    release_lock();
    return true;
}

/* Other code may come to lie at this address, so the instructions there are part of the key. */
struct rule rule_cache_get_generated(struct memory *memory, uintptr_t pc, bool interrupted)
{
    struct rule rule = {.kind = RULE_NONE};
    uint64_t words[] = {pc, 0, 0};

    if (!memory_read(memory, pc, &words[1]))
        return rule;
    memory_read(memory, pc + WORD_BYTES, &words[2]);

    const uint64_t key = frame_at(MODULE_NONE, intern_hash(0, (struct bytes){words, sizeof words}));
    if (rule_cache_find(rule_cache_view(), key, &rule))
        return rule;
    rule = read_ahead((struct code){.memory = memory}, pc, interrupted);
    if (take_lock()) {
        remember(key, rule);
        release_lock();
    }
    return rule;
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

bool rule_cache_step_in_full(const struct module *module, uintptr_t address, struct memory *memory,
                             struct registers *registers)
{
    if (!take_lock())
        return false;
    const bool has_stepped = derive_caller(module, address, memory, registers);
    release_lock();
    return has_stepped;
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
