/* Remembers the rule for each frame, so that it is worked out once. Signal-safe. Reading
 * takes no lock. */
#ifndef UNWIND_RULE_CACHE_H
#define UNWIND_RULE_CACHE_H

#include <stdatomic.h>
#include <string.h>

#include "format/hash.h"
#include "signal/unwind/rules/rule.h"

enum { RULE_CACHE_WAYS = 4 };

/* The frame is stored XORed with its rule, so a reader cannot take half an update for a hit. */
struct rule_cache_entry {
    _Atomic uint64_t check;
    _Atomic uint64_t rule;
};

typedef struct rule_cache_entry rule_cache_set[RULE_CACHE_WAYS];

/* The sets' address, plus the logarithm of their number: one word, so that both change at once. */
extern const char *_Atomic rule_cache_table NOT_EXPORTED;

/* The table as it was at one moment. It stays readable until this thread's next miss. */
struct rule_cache_view {
    const char *sets;
    size_t mask; /* of a set's distance from the first, in bytes */
};

static inline struct rule_cache_view rule_cache_view_of(const char *table)
{
    const unsigned bits = (uintptr_t)table % sizeof(rule_cache_set);

    return (struct rule_cache_view){table - bits,
                                    (((size_t)1 << bits) - 1) * sizeof(rule_cache_set)};
}

static inline struct rule_cache_view rule_cache_view(void)
{
    return rule_cache_view_of(atomic_load_explicit(&rule_cache_table, memory_order_acquire));
}

/* 22 bits. Each frame of a walk waits for this and the next, so they take few steps. */
static inline size_t rule_cache_hash(uint64_t frame)
{
    return frame * GOLDEN_RATIO >> 42;
}

static inline struct rule_cache_entry *rule_cache_set_of(struct rule_cache_view view, size_t hash)
{
    return (struct rule_cache_entry *)(view.sets + (hash & view.mask));
}

/* For the frame of a return address. */
static inline bool rule_cache_find(struct rule_cache_view view, uint64_t frame, struct rule *rule)
{
    struct rule_cache_entry *set = rule_cache_set_of(view, rule_cache_hash(frame));

#pragma GCC unroll 4
    for (unsigned way = 0; way < RULE_CACHE_WAYS; way++) {
        const uint64_t word = atomic_load_explicit(&set[way].rule, memory_order_relaxed);
        if ((atomic_load_explicit(&set[way].check, memory_order_relaxed) ^ word) == frame) {
            memcpy(rule, &word, sizeof word);
            return true;
        }
    }
    return false;
}

/* For one caller at a time. */
void rule_cache_add(uint64_t frame, struct rule rule);

#endif
