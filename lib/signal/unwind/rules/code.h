/* Reads the program's instructions, for frames that have no unwind data. Signal-safe; the caller
 * sees to it that the module stays loaded. */
#ifndef UNWIND_CODE_H
#define UNWIND_CODE_H

#include "signal/unwind/target.h"

/* A module's segment, which is read directly; or, for generated code, the target. */
struct code {
    struct segment segment;
    struct target *target;
};

static inline struct code code_in(const struct module *module, uintptr_t address)
{
    return (struct code){.segment = module_segment_with(module, address, PF_R | PF_X)};
}

/* Its flow is FLOW_STOP if it cannot be read. */
struct instruction code_decode(struct code code, uintptr_t address);

bool code_follows_call(struct code code, uintptr_t address);

/* The function that the call before this address goes to, or 0 if the call does not say. */
uintptr_t code_callee(struct code code, uintptr_t address);

bool code_is_goroutine_base(struct code code, uintptr_t address);
bool code_is_signal_return(struct code code, uintptr_t address);

/* Whether a function gets to an address by branches and jumps, those of the PLT included. */
bool code_leads_to(struct target *target, uintptr_t function, uintptr_t address);

#endif
