/* The few instruction patterns that stand in for missing unwind data. */
#include "arch/arch.h"

static uint32_t instruction_in(const uint8_t *code)
{
    uint32_t instruction;

    memcpy(&instruction, code, sizeof instruction);
    return instruction;
}

static bool is_direct_call(uint32_t instruction)
{
    return instruction >> 26 == 0x25;
}

/* The link register stands for the top of the stack. */
int arch_return_address_offset(uint64_t before, uint64_t after, bool interrupted)
{
    const uint32_t next = (uint32_t)after;
    const bool saves_frame_record = (next & 0xfe407fff) == 0xa8007bfd; /* stp x29, x30, [sp... */
    const bool sets_frame_pointer = next == 0x910003fd;

    (void)before;
    return interrupted && (next == 0xd65f03c0 || saves_frame_record || sets_frame_pointer) ? 0 : -1;
}

uintptr_t arch_callee(const uint8_t *end, uintptr_t address)
{
    const uint32_t call = instruction_in(end - INSTRUCTION_BYTES);

    return is_direct_call(call)
               ? address - INSTRUCTION_BYTES + (uintptr_t)((int32_t)(call << 6) >> 4)
               : 0;
}

HOT_ON_MISS bool arch_follows_call(uintptr_t address)
{
    if (address % INSTRUCTION_BYTES != 0)
        return false;
    const uint32_t call = instruction_in((const uint8_t *)address - INSTRUCTION_BYTES);
    /* bl; or blr, and its forms that authenticate */
    return is_direct_call(call) || (call & 0xfefff000) == 0xd63f0000;
}

/* "mov x0, x0; bl goexit1" */
HOT_ON_MISS bool arch_is_goroutine_base(const uint8_t *code)
{
    return instruction_in(code - INSTRUCTION_BYTES) == 0xaa0003e0 &&
           is_direct_call(instruction_in(code));
}

HOT_ON_MISS bool arch_is_signal_return(const uint8_t *code)
{
    const uint64_t wanted = SIGRETURN_CODE;

    return memcmp(code, &wanted, sizeof wanted) == 0 ||
           memcmp(code - INSTRUCTION_BYTES, &wanted, sizeof wanted) == 0;
}

/* gcc keeps the frame record below the locals. */
size_t arch_room_for_locals(const uint8_t *code, size_t size)
{
    (void)code, (void)size;
    return 0;
}
