/* Looks on the stack for the caller of code that has no unwind data and shows no way to a return.
 * Signal-safe; the caller has pinned the modules. */
#ifndef UNWIND_SCAN_H
#define UNWIND_SCAN_H

#include "signal/unwind/rules/rule.h"
#include "signal/unwind/target.h"

struct scan {
    struct rule rule; /* RULE_GUESS or RULE_NONE */
    bool may_skip;    /* it leads to a caller, but perhaps not to the nearest */
};

struct scan scan_for_caller(struct target *target, const struct registers *registers,
                            bool interrupted);

/* Whether the word in this slot is not from a call that may lead to the address. */
bool scan_refutes(struct target *target, uintptr_t slot, uintptr_t address);

#endif
