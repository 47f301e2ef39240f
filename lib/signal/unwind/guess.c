#include "signal/unwind/guess.h"

#include "signal/unwind/code.h"

enum { MAX_CODE_DISTANCE = 256 << 20 };

/* A JIT's stubs build no frame, so the frame pointer would skip their caller. Its return address is
 * on top of the stack, and is known by lying in generated code near that of its own caller. */
static bool is_in_stub(struct target *target, const struct registers *registers)
{
    const uintptr_t sp = registers->value[REGISTER_SP], fp = registers->value[REGISTER_FP];
    uint64_t top = 0, next = 0;
    struct module module;

    return fp - sp < MAX_FRAME_BYTES && target_read(target, sp, &top) &&
           target_read(target, fp + WORD_BYTES, &next) &&
           top - next + MAX_CODE_DISTANCE < 2 * MAX_CODE_DISTANCE &&
           !target_find_module(target, top, &module) &&
           code_follows_call((struct code){.target = target}, top);
}

struct rule guess_rule(struct target *target, const struct registers *registers, bool interrupted)
{
    const uintptr_t pc = registers->value[REGISTER_PC];
    uint64_t before = 0, after = 0;

    if (interrupted)
        target_read(target, pc - WORD_BYTES, &before);
    target_read(target, pc, &after);

    int offset = arch_return_address_offset(before, after, interrupted);
    if (offset < 0 && interrupted && !HAS_LINK_REGISTER && is_in_stub(target, registers))
        offset = 0;
    if (offset == 0)
        return rule_of_entry();
    return offset < 0 ? rule_of_frame_pointer()
                      : rule_of_slot(REGISTER_SP, offset, SAVED_UNCHANGED);
}
