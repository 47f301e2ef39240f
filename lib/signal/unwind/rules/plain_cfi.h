/* Reads a rule straight from the kind of unwind data that compilers write for ordinary functions,
 * in a small part of the time that libunwind takes. Signal-safe for one caller at a time. */
#ifndef UNWIND_PLAIN_CFI_H
#define UNWIND_PLAIN_CFI_H

#include "signal/base/memory.h"
#include "signal/unwind/modules/module.h"
#include "signal/unwind/rules/rule.h"

/* What derive_rule would give, or RULE_NONE where that has to be asked. Any other rule holds for
 * all of `row`. */
struct rule plain_cfi_rule(const struct module *module, uintptr_t address,
                           struct address_range *row);

#endif
