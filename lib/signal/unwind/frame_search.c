#include "signal/unwind/frame_search.h"

#include "signal/unwind/code.h"
#include "signal/unwind/rule_lookup.h"

enum {
    PROLOGUE_BYTES = 64,
    SLACK_BYTES = 128, /* for saved registers and pushed arguments */
    MAX_SEARCH_BYTES = 256 << 10,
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
