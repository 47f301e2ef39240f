/* Remembers the rule for each frame, so that libunwind is asked once. Signal-safe; the caller has
 * all signals blocked. A hit takes no lock. */
#ifndef UNWIND_RULE_CACHE_H
#define UNWIND_RULE_CACHE_H

#include <stdatomic.h>
#include <string.h>

#include "signal/unwind/modules.h"
#include "signal/unwind/rule.h"

enum { RULE_CACHE_WAYS = 4 };

/* The frame is stored XORed with its rule, so a reader cannot take half an update for a hit. */
struct rule_cache_entry {
    _Atomic uint64_t check;
    _Atomic uint64_t rule;
};

#pragma GCC visibility push(hidden)
extern struct rule_cache_entry rule_cache[][RULE_CACHE_WAYS];
extern _Atomic uint32_t rule_cache_set_count; /* in use; a power of two, which only grows */
#pragma GCC visibility pop

static inline struct rule_cache_entry *rule_cache_set_of(uint64_t frame)
{
    const uint32_t sets = atomic_load_explicit(&rule_cache_set_count, memory_order_relaxed);

    return rule_cache[frame * UINT64_C(0x9e3779b97f4a7c15) >> 40 & (sets - 1)];
}

static inline bool rule_cache_find(uint64_t frame, struct rule *rule)
{
    struct rule_cache_entry *set = rule_cache_set_of(frame);

    for (unsigned way = 0; way < RULE_CACHE_WAYS; way++) {
        const uint64_t word = atomic_load_explicit(&set[way].rule, memory_order_relaxed);
        if ((atomic_load_explicit(&set[way].check, memory_order_relaxed) ^ word) == frame) {
            memcpy(rule, &word, sizeof word);
            return true;
        }
    }
    return false;
}

/* Returns false if the rule is not cached and another thread keeps libunwind busy. */
bool rule_cache_get(const struct module *module, uint64_t frame, struct rule *rule);

/* Where the function at `address` starts, or 0. Never cached. */
uintptr_t rule_cache_function_start(const struct module *module, uintptr_t address);

/* Around a fork, keeps other threads out of libunwind, whose state the child would find half
 * changed. The child unlocks by itself. */
bool rule_cache_try_lock(void);
void rule_cache_unlock(void);

#endif
