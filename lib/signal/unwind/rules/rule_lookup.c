#include "signal/unwind/rules/rule_lookup.h"

#include "signal/base/fork.h"
#include "signal/base/intern.h"
#include "signal/base/lock.h"
#include "signal/unwind/rules/derive.h"
#include "signal/unwind/rules/plain_cfi.h"
#include "signal/unwind/rules/read_ahead.h"
#include "signal/unwind/rules/rule_cache.h"

/* Deriving a rule takes about a microsecond, and ticks reach all processors at the same moment. */
#define LOCK_PATIENCE_NS (100 * NS_PER_US)

/* An instruction to come has a key of its own: a planted return address may lie one byte on. */
#define INTERRUPTED (UINT64_C(1) << (FRAME_ADDRESS_BITS - 1))

/* It is seldom the same one twice, so its rule is kept for the largest of these blocks that lies
 * within its row of the unwind table. A block's key is the address of its middle, with this bit
 * flipped. */
#define BLOCK (INTERRUPTED >> 1)
enum { LARGE_BLOCK_BYTES = 256, SMALL_BLOCK_BYTES = 32 };

static HOT_DATA struct lock lock;
static SIGNAL_SAFE_TLS volatile unsigned forks;
static SIGNAL_SAFE_TLS volatile bool holds_lock, is_patient;

void rule_lookup_be_patient(bool patient)
{
    is_patient = patient;
}

/* The thread that is forking holds the lock already, and is sampled as it returns. */
static HOT_ON_MISS bool take_lock(void)
{
    static const struct timespec longest_sleep = {.tv_nsec = 50 * NS_PER_MS};

    holds_lock = forks > 0 || lock_try_for(&lock, LOCK_PATIENCE_NS) ||
                 (is_patient && lock_take_within(&lock, &longest_sleep));
    return holds_lock;
}

static HOT_ON_MISS void release_lock(void)
{
    holds_lock = false;
    if (forks == 0)
        lock_release(&lock);
}

void rule_lookup_recover(void)
{
    if (holds_lock)
        release_lock();
}

static bool starts_function(const struct module *module, uintptr_t address)
{
    uintptr_t start = 0;

    derive_rule(module, address, &start);
    return start == address;
}

/* Sets `row` if the rule is known to hold for other instructions. */
static HOT_ON_MISS struct rule find_rule(const struct module *module, uintptr_t pc,
                                         bool interrupted, struct address_range *row)
{
    const uintptr_t address = pc - !interrupted;
    const struct code code = code_in(module, address);
    struct address_range plain_row;
    struct rule rule = plain_cfi_rule(module, address, &plain_row);
    const bool is_plain = rule.kind != RULE_NONE;

    if (code_is_signal_return(code, pc))
        return (struct rule){.kind = RULE_SIGNAL_FRAME};
    if (!is_plain)
        rule = derive_rule(module, address, NULL);
    else if (interrupted)
        *row = plain_row;
    if (rule.kind == RULE_SIGNAL_FRAME || rule.kind == RULE_FIRST_FRAME)
        return rule;
    if (!interrupted && code_is_goroutine_base(code, pc))
        return (struct rule){.kind = RULE_GOROUTINE_BASE};
    /* No call left this return address: it was put there by whoever made the stack. */
    if (!interrupted && !code_follows_call(code, pc))
        return starts_function(module, pc) ? (struct rule){.kind = RULE_COROUTINE_BASE} : rule;
    return rule.kind == RULE_NONE ? read_ahead(code, pc, interrupted) : rule;
}

static uint64_t key_of_block(uint64_t key, uint64_t size)
{
    return ((key & -size) + size / 2) ^ BLOCK;
}

static uint64_t widest_key(uint64_t key, uintptr_t pc, struct address_range row)
{
    for (uint64_t size = LARGE_BLOCK_BYTES; size >= SMALL_BLOCK_BYTES;
         size /= LARGE_BLOCK_BYTES / SMALL_BLOCK_BYTES) {
        const uintptr_t start = pc - key % size;
        if (range_holds(row, start) && range_holds(row, start + size - 1))
            return key_of_block(key, size);
    }
    return key;
}

static bool find_cached(uint64_t key, bool interrupted, struct rule *rule)
{
    const struct rule_cache_view cache = rule_cache_view();
    const uint64_t large = key_of_block(key, LARGE_BLOCK_BYTES);
    const uint64_t small = key_of_block(key, SMALL_BLOCK_BYTES);

    if (interrupted) {
        __builtin_prefetch(rule_cache_set_of(cache, rule_cache_hash(small)));
        __builtin_prefetch(rule_cache_set_of(cache, rule_cache_hash(key)));
        if (rule_cache_find(cache, large, rule) || rule_cache_find(cache, small, rule))
            return true;
    }
    return rule_cache_find(cache, key, rule);
}

static HOT_ON_MISS NOT_INLINED bool find_and_cache(const struct module *module, uintptr_t pc,
                                                   bool interrupted, uint64_t key,
                                                   struct rule *rule)
{
    struct address_range row = {0, 0};

    if (!take_lock())
        return false;
    *rule = find_rule(module, pc, interrupted, &row);
    rule_cache_add(widest_key(key, pc, row), *rule);
    release_lock();
    return true;
}

HOT bool rule_lookup(const struct module *module, uintptr_t pc, bool interrupted, struct rule *rule)
{
    const uint64_t key =
        frame_at(module->id, pc - module->bias - !interrupted) | (interrupted ? INTERRUPTED : 0);

    if (find_cached(key, interrupted, rule))
        return true;
    __builtin_prefetch((const void *)pc);
    PREFETCH_SECTION(miss_code);
    return find_and_cache(module, pc, interrupted, key, rule);
}

/* Other code may come to lie at this address, so the instructions there are part of the key. */
struct rule rule_lookup_generated(struct target *target, uintptr_t pc, bool interrupted)
{
    struct rule rule = {.kind = RULE_NONE};
    uint64_t words[] = {pc, 0, 0};

    if (!target_read(target, pc, &words[1]))
        return rule;
    target_read(target, pc + WORD_BYTES, &words[2]);

    const uint64_t key = frame_at(MODULE_NONE, intern_hash(0, (struct bytes){words, sizeof words}));
    if (rule_cache_find(rule_cache_view(), key, &rule))
        return rule;
    rule = read_ahead((struct code){.target = target}, pc, interrupted);
    if (take_lock()) {
        rule_cache_add(key, rule);
        release_lock();
    }
    return rule;
}

uintptr_t rule_lookup_function_start(const struct module *module, uintptr_t address)
{
    uintptr_t start = 0;

    if (take_lock()) {
        derive_rule(module, address, &start);
        release_lock();
    }
    return start;
}

bool rule_lookup_step_in_full(const struct module *module, uintptr_t address, struct target *target,
                              struct registers *registers)
{
    if (!take_lock())
        return false;
    const bool has_stepped = derive_caller(module, address, target, registers);
    release_lock();
    return has_stepped;
}

bool rule_lookup_try_lock(void)
{
    if (!take_lock())
        return false;
    forks++;
    return true;
}

void rule_lookup_unlock(void)
{
    forks--;
    release_lock();
}

AFTER_FORK(rule_lookup_unlock);
