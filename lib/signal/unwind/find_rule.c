#include "signal/unwind/find_rule.h"

#include "signal/unwind/derive.h"
#include "signal/unwind/plain_cfi.h"
#include "signal/unwind/read_ahead.h"

static bool starts_function(const struct module *module, uintptr_t address)
{
    uintptr_t start = 0;

    derive_rule(module, address, &start);
    return start == address;
}

static struct rule read_unwind_data(const struct module *module, uintptr_t address)
{
    const struct rule rule = plain_cfi_rule(module, address);

    return rule.kind == RULE_NONE ? derive_rule(module, address, NULL) : rule;
}

HOT_ON_MISS struct rule find_rule(const struct module *module, uintptr_t pc, bool interrupted)
{
    const struct rule rule = read_unwind_data(module, pc - !interrupted);
    const struct code code = code_in(module, pc - !interrupted);

    if (code_is_signal_return(code, pc))
        return (struct rule){.kind = RULE_SIGNAL_FRAME};
    if (rule.kind == RULE_SIGNAL_FRAME || rule.kind == RULE_FIRST_FRAME)
        return rule;
    if (!interrupted && code_is_goroutine_base(code, pc))
        return (struct rule){.kind = RULE_GOROUTINE_BASE};
    /* No call left this return address: it was put there by whoever made the stack. */
    if (!interrupted && !code_follows_call(code, pc))
        return starts_function(module, pc) ? (struct rule){.kind = RULE_COROUTINE_BASE} : rule;
    return rule.kind == RULE_NONE ? read_ahead(code, pc, interrupted) : rule;
}
