/* Gives the rule for a frame: from the cache, or else found under the one lock that the cache's
 * writers and libunwind share. Signal-safe; the caller has its signals blocked. */
#ifndef UNWIND_RULE_LOOKUP_H
#define UNWIND_RULE_LOOKUP_H

#include "signal/unwind/rules/rule.h"
#include "signal/unwind/target.h"

/* `interrupted` says that the PC is an instruction to come, not a return address. Returns false if
 * the rule is not cached and another thread keeps libunwind busy. */
bool rule_lookup(const struct module *module, uintptr_t pc, bool interrupted, struct rule *rule);

/* read_ahead, for generated code. */
struct rule rule_lookup_generated(struct target *target, uintptr_t pc, bool interrupted);

/* Where the function at `address` starts, or 0. Never cached. */
uintptr_t rule_lookup_function_start(const struct module *module, uintptr_t address);

/* derive_caller, when libunwind is free. Never cached. */
bool rule_lookup_step_in_full(const struct module *module, uintptr_t address, struct target *target,
                              struct registers *registers);

/* Around a fork, keeps other threads out of libunwind, whose state the child would find half
 * changed. The child unlocks by itself. */
bool rule_lookup_try_lock(void);
void rule_lookup_unlock(void);

/* After a fault has abandoned a walk, which may have been in the middle of finding a rule. */
void rule_lookup_recover(void);

/* Whether the calling thread sleeps, for a while, if another is in a lookup. Otherwise it soon
 * gives up, and its stack is truncated. */
void rule_lookup_be_patient(bool patient);

#endif
