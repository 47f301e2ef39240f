#include "signal/unwind/guess.h"

#include "signal/unwind/modules.h"

enum { MAX_CODE_DISTANCE = 256 << 20 };

/* A JIT's stubs build no frame, so the frame pointer would skip their caller. Its return address is
 * on top of the stack, and is known by lying in generated code near that of its own caller. */
static bool is_in_stub(struct memory *memory, const struct registers *registers)
{
    const uintptr_t sp = registers->value[REGISTER_SP], fp = registers->value[REGISTER_FP];
    uint64_t top = 0, next = 0, instruction = 0;
    struct module module;

    return fp - sp < MAX_FRAME_BYTES && memory_read(memory, sp, &top) &&
           memory_read(memory, fp + WORD_BYTES, &next) &&
           top - next + MAX_CODE_DISTANCE < 2 * MAX_CODE_DISTANCE && !modules_find(top, &module) &&
           memory_read(memory, top - WORD_BYTES, &instruction) &&
           arch_call_before((uintptr_t)(&instruction + 1), 0) != NO_CALL;
}

struct rule guess_rule(struct memory *memory, const struct registers *registers, bool interrupted)
{
    const uintptr_t pc = registers->value[REGISTER_PC];
    uint64_t before = 0, after = 0;

    if (interrupted)
        memory_read(memory, pc - WORD_BYTES, &before);
    memory_read(memory, pc, &after);

    int offset = arch_return_address_offset(before, after, interrupted);
    if (offset < 0 && interrupted && !HAS_LINK_REGISTER && is_in_stub(memory, registers))
        offset = 0;
    if (offset == 0)
        return rule_of_entry();
    return offset < 0 ? rule_of_frame_pointer()
                      : rule_of_slot(REGISTER_SP, offset, SAVED_UNCHANGED);
}
