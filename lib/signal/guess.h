/* A rule for code that has no unwind data: what the instructions at the PC show, or else a frame
 * pointer. Signal-safe; the caller has pinned the modules. */
#ifndef SIGNAL_GUESS_H
#define SIGNAL_GUESS_H

#include "signal/memory.h"
#include "signal/rule.h"

/* `interrupted` says that the PC is an instruction to come, not a return address. */
struct rule guess_rule(struct memory *memory, const struct registers *registers, bool interrupted);

#endif
