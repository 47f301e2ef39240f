#include "signal/unwind/rules/code.h"

#include <string.h>

enum { MAX_INSTRUCTIONS = 2048, MAX_FUNCTION_BYTES = 64 << 10, MAX_STUB_INSTRUCTIONS = 4 };

/* The bytes from an address on. What cannot be read of them is given as zeros. */
struct window {
    uint64_t words[DECODE_BYTES / WORD_BYTES];
};

static HOT_ON_MISS READS_ANYTHING const uint8_t *look_at(struct code code, uintptr_t address,
                                                         struct window *window)
{
    const struct bytes rest = segment_from(code.segment, address);

    if (rest.size >= sizeof *window)
        return rest.data;
    if (rest.size > 0) {
        *window = (struct window){0};
        return memcpy(window, rest.data, rest.size);
    }
    if (!code.target || !target_read(code.target, address, &window->words[0]))
        return NULL;
    for (size_t i = 1; i < DECODE_BYTES / WORD_BYTES; i++) {
        if (!target_read(code.target, address + i * WORD_BYTES, &window->words[i]))
            window->words[i] = 0;
    }
    return (const uint8_t *)window;
}

struct instruction code_decode(struct code code, uintptr_t address)
{
    struct window window;
    const uint8_t *bytes = look_at(code, address, &window);

    return bytes ? arch_decode(bytes, address) : (struct instruction){.flow = FLOW_STOP};
}

HOT_ON_MISS bool code_follows_call(struct code code, uintptr_t address)
{
    struct window window;
    const uint8_t *bytes = look_at(code, address - WORD_BYTES, &window);

    return bytes && arch_follows_call((uintptr_t)bytes + WORD_BYTES);
}

uintptr_t code_callee(struct code code, uintptr_t address)
{
    struct window window;
    const uint8_t *bytes = look_at(code, address - WORD_BYTES, &window);

    return bytes ? arch_callee(bytes + WORD_BYTES, address) : 0;
}

HOT_ON_MISS bool code_is_goroutine_base(struct code code, uintptr_t address)
{
    struct window window;
    const uint8_t *bytes = look_at(code, address - WORD_BYTES, &window);

    return bytes && arch_is_goroutine_base(bytes + WORD_BYTES);
}

HOT_ON_MISS bool code_is_signal_return(struct code code, uintptr_t address)
{
    struct window window;
    const uint8_t *bytes = look_at(code, address - WORD_BYTES, &window);

    return bytes && arch_is_signal_return(bytes + WORD_BYTES);
}

/* Goes straight on, and wherever that ends takes the branch that came closest from below. A loop
 * may be entered at its end, so a jump over the address is followed as well. */
bool code_leads_to(struct target *target, uintptr_t function, uintptr_t address)
{
    struct code code = {0};
    struct module module;
    uintptr_t at = function, closest = 0, reached = 0;

    for (int count = 0; count < MAX_INSTRUCTIONS; count++) {
        if (!segment_holds(code.segment, at) && target_find_module(target, at, &module))
            code = code_in(&module, at);
        const struct instruction instruction = code_decode(code, at);
        const enum flow flow = instruction.flow;
        const bool is_near = at - address + MAX_FUNCTION_BYTES < 2 * MAX_FUNCTION_BYTES;

        if (at <= address && address < instruction.next)
            return true;
        if (!is_near && count >= MAX_STUB_INSTRUCTIONS)
            return false;
        if (at < address && is_near)
            reached = at > reached ? at : reached;
        if ((flow == FLOW_BRANCH || flow == FLOW_JUMP) && instruction.target <= address &&
            instruction.target > closest && is_near)
            closest = instruction.target;

        if (flow == FLOW_ON || flow == FLOW_BRANCH || flow == FLOW_CALL ||
            flow == FLOW_JUMP_ANYWHERE)
            at = instruction.next;
        else if (closest > reached)
            at = closest;
        else if (flow == FLOW_JUMP && (instruction.target > at || !is_near))
            at = instruction.target;
        else if (flow != FLOW_JUMP_BY_SLOT || !target_read(target, instruction.target, &at))
            return false;
    }
    return false;
}
