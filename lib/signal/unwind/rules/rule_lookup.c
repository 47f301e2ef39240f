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

static HOT_DATA struct lock lock;
static SIGNAL_SAFE_TLS volatile unsigned forks;
static SIGNAL_SAFE_TLS volatile bool holds_lock;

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

static struct rule read_unwind_data(const struct module *module, uintptr_t address)
{
    const struct rule rule = plain_cfi_rule(module, address);

    return rule.kind == RULE_NONE ? derive_rule(module, address, NULL) : rule;
}

static HOT_ON_MISS struct rule find_rule(const struct module *module, uintptr_t pc,
                                         bool interrupted)
{
    const struct rule rule = read_unwind_data(module, pc - !interrupted);
    const struct code code = code_in(module, pc - !interrupted);

    if (code_is_signal_return(code, pc))
        return (struct rule){.kind = RULE_SIGNAL_FRAME};
    if (rule.kind == RULE_SIGNAL_FRAME || rule.kind == RULE_FIRST_FRAME)
        return rule;
    if (!interrupted && code_is_goroutine_base(code, pc))
        return (struct rule){.kind = RULE_GOROUTINE_BASE};
    /* No call left this return address: it was put there by whoever made the stack. */
    if (!interrupted && !code_follows_call(code, pc))
        return starts_function(module, pc) ? (struct rule){.kind = RULE_COROUTINE_BASE} : rule;
    return rule.kind == RULE_NONE ? read_ahead(code, pc, interrupted) : rule;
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

HOT bool rule_lookup(const struct module *module, uintptr_t pc, bool interrupted, struct rule *rule)
{
    const uint64_t frame =
        frame_at(module->id, pc - module->bias - !interrupted) | (interrupted ? INTERRUPTED : 0);

    if (rule_cache_find(rule_cache_view(), frame, rule))
        return true;
    prefetch_for_miss(pc);
    if (!take_lock())
        return false;
    *rule = find_rule(module, pc, interrupted);
    rule_cache_add(frame, *rule);
    release_lock();
    return true;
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
