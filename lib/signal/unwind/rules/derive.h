/* Gets the rule for an address from libunwind. It takes one step from made-up registers, and where
 * it looks for the caller's spells out the rule. */
#ifndef UNWIND_DERIVE_H
#define UNWIND_DERIVE_H

#include "signal/unwind/rules/rule.h"
#include "signal/unwind/target.h"

/* Not signal-safe. `find` looks up a function of libunwind by its full name. Without a successful
 * call, every rule is RULE_NONE. */
bool derive_init(void *(*find)(const char *name));

/* Signal-safe for one caller at a time, and never during a fork: libunwind has state.
 * `function_start` may be NULL. */
struct rule derive_rule(const struct module *module, uintptr_t address, uintptr_t *function_start);

/* For what no rule can say: turns real registers into the caller's, through the target's reads. As
 * slow as deriving a rule, and under the same conditions. */
bool derive_caller(const struct module *module, uintptr_t address, struct target *target,
                   struct registers *registers);

#endif
