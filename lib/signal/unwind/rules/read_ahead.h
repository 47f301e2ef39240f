/* Finds where code without unwind data keeps its return address, by following its instructions to
 * a return. Nothing is run, and the stack is not read. Signal-safe. */
#ifndef UNWIND_READ_AHEAD_H
#define UNWIND_READ_AHEAD_H

#include "signal/unwind/rules/code.h"
#include "signal/unwind/rules/rule.h"

/* A RULE_GUESS, or RULE_NONE if no return is found. That one is `indirect` if the code returns on a
 * stack whose address it loads. */
struct rule read_ahead(struct code code, uintptr_t pc, bool interrupted);

#endif
