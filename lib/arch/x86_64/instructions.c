/* The few instruction patterns that stand in for missing unwind data. */
#include "arch/arch.h"

int arch_return_address_offset(uint64_t before, uint64_t after, bool interrupted)
{
    /* "add $8, %rsp; ret": the end of a CPython trampoline */
    if ((after & 0xffffffffff) == 0xc308c48348)
        return WORD_BYTES;
    if (!interrupted)
        return -1;
    /* "ret", "push %rbp; mov %rsp, %rbp", or the far side of the system call in glibc's clone */
    if ((after & 0xff) == 0xc3 || (uint32_t)after == 0xe5894855 ||
        (before >> 48 == 0x050f && (after & 0xffffff) == 0xc08548))
        return 0;
    /* between that push and that move */
    return before >> 56 == 0x55 && (after & 0xffffff) == 0xe58948 ? WORD_BYTES : -1;
}

HOT_ON_MISS bool arch_follows_call(uintptr_t address)
{
    const uint8_t *end = (const uint8_t *)address;

    if (end[-5] == 0xe8)
        return true;
    for (int length = 2; length <= 7; length++) { /* through a register or memory: FF /2 */
        if (end[-length] == 0xff && (end[1 - length] & 0x38) == 0x10)
            return true;
    }
    return false;
}

uintptr_t arch_callee(const uint8_t *end, uintptr_t address)
{
    int32_t distance;

    memcpy(&distance, end - sizeof distance, sizeof distance);
    return end[-5] == 0xe8 ? address + (uintptr_t)distance : 0;
}

/* "nop; call goexit1; nop", between the linker's int3 padding. */
HOT_ON_MISS bool arch_is_goroutine_base(const uint8_t *code)
{
    return code[-1] == 0x90 && code[0] == 0xe8 && code[5] == 0x90 && code[6] == 0xcc;
}

/* "mov $15, %rax; syscall" */
HOT_ON_MISS bool arch_is_signal_return(const uint8_t *code)
{
    return memcmp(code, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05", 9) == 0;
}

/* With stack probes, it goes a page at a time. */
size_t arch_room_for_locals(const uint8_t *code, size_t size)
{
    size_t room = 0;

    for (size_t at = 0; at + 4 <= size; at++) {
        uint32_t amount = 0;
        if (memcmp(code + at, "\x48\x83\xec", 3) == 0 && code[at + 3] < 0x80)
            amount = code[at + 3];
        else if (memcmp(code + at, "\x48\x83\xc4\x80", 4) == 0) /* add $-128 */
            amount = 128;
        else if (memcmp(code + at, "\x48\x81\xec", 3) == 0 && at + 7 <= size)
            memcpy(&amount, code + at + 3, sizeof amount);
        room += amount;
        if (amount != 0 && amount != PAGE_BYTES)
            break;
    }
    return room;
}
