/* A rule for generated code: what the instructions at the PC show, or else a frame
 * pointer. Signal-safe; the caller has pinned the modules. */
#ifndef UNWIND_GUESS_H
#define UNWIND_GUESS_H

#include "signal/unwind/rule.h"
#include "signal/unwind/target.h"

/* `interrupted` says that the PC is an instruction to come, not a return address. */
struct rule guess_rule(struct target *target, const struct registers *registers, bool interrupted);

#endif
