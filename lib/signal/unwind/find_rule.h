/* Works out the rule for a frame, from unwind data or else from the instructions. Signal-safe for
 * one caller at a time, like derive_rule. */
#ifndef UNWIND_FIND_RULE_H
#define UNWIND_FIND_RULE_H

#include "signal/unwind/module.h"
#include "signal/unwind/rule.h"

/* `interrupted` says that the PC is an instruction to come, not a return address. */
struct rule find_rule(const struct module *module, uintptr_t pc, bool interrupted);

#endif
