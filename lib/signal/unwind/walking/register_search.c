#include "signal/unwind/walking/register_search.h"

#include "signal/unwind/rules/code.h"
#include "signal/unwind/rules/rule_lookup.h"

enum {
    PROLOGUE_BYTES = 64,
    SLACK_BYTES = 128, /* for saved registers and pushed arguments */
    MAX_SEARCH_BYTES = 256 << 10,
    MAX_BYTES_UP = 512,
    MAX_INSTRUCTIONS = 1024,
    MAX_STUB_INSTRUCTIONS = 4,
};

/* The frame pointer is just below the return address. The locals hold stale return addresses too,
 * so the search starts above as many of them as the prologue makes room for. Further up, in a frame
 * that has grown since, only a call to this very function is believed. */
uintptr_t frame_search(struct target *target, const struct module *module, uintptr_t pc,
                       uintptr_t stack_pointer)
{
    const uintptr_t function = rule_lookup_function_start(module, pc);
    const size_t prologue = pc - function < PROLOGUE_BYTES ? pc - function : PROLOGUE_BYTES;
    const struct bytes code = module_bytes_from(module, function);

    if (function == 0 || code.size < prologue)
        return 0;
    const uintptr_t first = stack_pointer + arch_room_for_locals(code.data, prologue);

    for (uintptr_t offset = 0, word; offset < MAX_SEARCH_BYTES; offset += WORD_BYTES) {
        struct module caller;
        if (!target_read(target, first + offset + WORD_BYTES, &word))
            break;
        word = arch_plain_address(word);
        if (target_find_module(target, word, &caller) &&
            code_follows_call(code_in(&caller, word), word) &&
            (offset <= SLACK_BYTES || code_callee(code_in(&caller, word), word) == function))
            return first + offset;
    }
    return 0;
}

/* Through the PLT, and through a function that only jumps on. */
static uintptr_t final_target(struct target *target, uintptr_t function, struct module *module)
{
    uintptr_t at = function;

    for (int i = 0; i < MAX_STUB_INSTRUCTIONS && target_find_module(target, at, module); i++) {
        const struct instruction first = code_decode(code_in(module, at), at);
        if (first.flow == FLOW_JUMP)
            at = function = first.target;
        else if (first.flow == FLOW_JUMP_BY_SLOT && target_read(target, first.target, &function))
            at = function;
        else if (first.flow == FLOW_ON && first.effect_count == 0)
            at = first.next;
        else
            break;
    }
    return target_find_module(target, function, module) ? function : 0;
}

static bool saves_link_at(const struct module *module, uintptr_t link, int slot)
{
    struct rule rule;

    return rule_lookup(module, link, false, &rule) && rule.kind == RULE_CALL &&
           (rule.base != REGISTER_SP ||
            slot == rule.pc_slot + (rule.pc_place == SAVED_BY_CFA ? rule.offset : 0));
}

/* The end of a call in `function` that leads to `pc`, with its own return address in that slot. */
static uintptr_t call_to(struct target *target, uintptr_t pc, uintptr_t function, int slot)
{
    struct module module;
    uintptr_t at = function = final_target(target, function, &module);

    for (int count = 0; function && count < MAX_INSTRUCTIONS; count++) {
        const struct instruction call = code_decode(code_in(&module, at), at);
        if (!(at = call.next))
            break;
        if (call.flow != FLOW_CALL || !call.target || !code_leads_to(target, call.target, pc))
            continue;
        if (rule_lookup_function_start(&module, at - 1) != function)
            break;
        if (saves_link_at(&module, at, slot))
            return at;
    }
    return 0;
}

/* The caller did save its own return address, and the call before that says who the caller is. */
uintptr_t link_search(struct target *target, uintptr_t pc, uintptr_t caller_sp)
{
    struct module module;
    uintptr_t link = 0, word;

    for (int slot = 0; !link && slot < MAX_BYTES_UP / WORD_BYTES; slot++) {
        if (!target_read(target, caller_sp + (uintptr_t)slot * WORD_BYTES, &word))
            break;
        word = arch_plain_address(word);
        if (target_find_module(target, word, &module))
            link = call_to(target, pc, code_callee(code_in(&module, word - 1), word), slot);
    }
    return link;
}
