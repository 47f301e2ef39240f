#include "signal/sample/tail_call.h"

#include "signal/base/fault.h"
#include "signal/unwind/modules/modules.h"
#include "signal/unwind/rules/code.h"
#include "signal/unwind/rules/eh_frame.h"

enum { MAX_STUB_INSTRUCTIONS = 5, MAX_SEARCHED_BYTES = 2048 };

/* Where it leads if it is an entry of the PLT, or 0 if that cannot be told. */
static uintptr_t past_stub(struct code code, uintptr_t function)
{
    struct instruction instruction = {.flow = FLOW_ON, .next = function};

    for (int i = 0; i < MAX_STUB_INSTRUCTIONS && instruction.flow == FLOW_ON; i++)
        instruction = code_decode(code, instruction.next);
    if (instruction.flow == FLOW_JUMP_BY_SLOT)
        return instruction.target ? *(const uintptr_t *)instruction.target : 0;
    return instruction.flow == FLOW_JUMP_ANYWHERE ? 0 : function;
}

static uintptr_t end_of(const struct module *module, uintptr_t function)
{
    const uintptr_t index = module->unwind_index;
    uintptr_t entry =
        eh_frame_find(eh_frame_index_at(module_segment_at(module, index), index), function);
    struct fde fde;

    if (!entry || eh_frame_read(module_segment_at(module, entry), &entry, &fde) != EH_FRAME_FDE)
        return function;
    return fde.start + (fde.size < MAX_SEARCHED_BYTES ? fde.size : MAX_SEARCHED_BYTES);
}

/* For the sake of its line: the function's first jump to a wrapper, or else its start. */
static uintptr_t place_in(const struct module *module, uintptr_t function)
{
    const struct code code = code_in(module, function);
    const uintptr_t end = end_of(module, function);
    struct module other;

    for (uintptr_t at = function; at < end;) {
        const struct instruction instruction = code_decode(code, at);
        const uintptr_t target = instruction.target;

        if (instruction.flow == FLOW_JUMP && (target < function || target >= end) &&
            modules_find(past_stub(code, target), &other) && other.is_hidden)
            return at;
        at = instruction.next > at ? instruction.next : end;
    }
    return function;
}

static void add_callee(void *argument)
{
    struct trace *const trace = argument;
    struct module module;

    if (!modules_find_by_id(frame_module(trace->frames[0]), &module))
        return;
    const uintptr_t call = module.bias + frame_address(trace->frames[0]);
    const struct code code = code_in(&module, call);
    const uintptr_t callee = code_callee(code, call + 1);
    const uintptr_t function = module_holds(&module, callee) ? past_stub(code, callee) : 0;

    if (!function || !modules_find(function, &module) || module.is_hidden)
        return;
    const uint64_t frame = frame_at(module.id, place_in(&module, function) - module.bias);
    memmove(trace->frames + 1, trace->frames, trace->depth++ * sizeof *trace->frames);
    trace->frames[0] = frame;
}

void tail_call_restore(struct trace *trace)
{
    if (trace->depth > 0 && trace->depth < STACK_MAX_FRAMES &&
        modules_was_met(frame_module(trace->frames[0])))
        fault_guard(add_callee, trace);
}
