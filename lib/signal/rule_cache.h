/* Remembers the rule for each frame, so that libunwind is asked once. Signal-safe; the caller has
 * all signals blocked. A hit takes no lock. */
#ifndef SIGNAL_RULE_CACHE_H
#define SIGNAL_RULE_CACHE_H

#include "signal/modules.h"
#include "signal/rule.h"

/* Returns false if the rule is not cached and another thread keeps libunwind busy. */
bool rule_cache_get(const struct module *module, uint64_t frame, struct rule *rule);

/* Where the function at `address` starts, or 0. Never cached. */
uintptr_t rule_cache_function_start(const struct module *module, uintptr_t address);

/* Around a fork, keeps other threads out of libunwind, whose mutex the child would find locked. */
void rule_cache_freeze(void);
void rule_cache_thaw(void);

#endif
