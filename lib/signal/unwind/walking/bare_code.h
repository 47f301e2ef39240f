/* Steps out of code that has no unwind data. Each guess must come to a return address, and one that
 * may have passed over a caller keeps the stack from counting as complete. Signal-safe. */
#ifndef UNWIND_BARE_CODE_H
#define UNWIND_BARE_CODE_H

#include "signal/unwind/modules/module.h"
#include "signal/unwind/walking/walk.h"

/* `rule` is what reading ahead has given. */
enum step step_from_bare_code(struct walk *walk, const struct module *module, struct rule rule);

enum step step_from_generated_code(struct walk *walk);

#endif
