#include "signal/unwind/frame_search.h"

#include "signal/unwind/rule_cache.h"

enum {
    PROLOGUE_BYTES = 64,
    SLACK_BYTES = 128, /* for saved registers and pushed arguments */
    MAX_SEARCH_BYTES = 256 << 10,
};

static enum call_kind call_before(uintptr_t return_address, uintptr_t function)
{
    struct module module;

    if (!modules_find(return_address, &module))
        return NO_CALL;
    const struct bytes code = module_segment_at(&module, return_address);
    if (code.size == 0 || return_address - (uintptr_t)code.data < WORD_BYTES)
        return NO_CALL;
    return arch_call_before(return_address, function);
}

/* The frame pointer is just below the return address. The locals hold stale return addresses too,
 * so the search starts above as many of them as the prologue makes room for. Further up, in a frame
 * that has grown since, only a call to this very function is believed. */
uintptr_t frame_search(struct memory *memory, const struct module *module, uintptr_t pc,
                       uintptr_t stack_pointer)
{
    const uintptr_t function = rule_cache_function_start(module, pc);
    const size_t prologue = pc - function < PROLOGUE_BYTES ? pc - function : PROLOGUE_BYTES;

    if (function == 0 || module_bytes_from(module, function).size < prologue)
        return 0;
    const uintptr_t first =
        stack_pointer + arch_room_for_locals((const uint8_t *)function, prologue);

    for (uintptr_t offset = 0, word; offset < MAX_SEARCH_BYTES; offset += WORD_BYTES) {
        if (!memory_read(memory, first + offset + WORD_BYTES, &word))
            break;
        const enum call_kind call = call_before(arch_plain_address(word), function);
        if (call == CALL_TO_FUNCTION || (call == CALL_ELSEWHERE && offset <= SLACK_BYTES))
            return first + offset;
    }
    return 0;
}
