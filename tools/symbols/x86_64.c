#include "symbols/x86_64.h"

#include <string.h>

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define BND_PREFIX "\xf2"
#define JUMP_RELATIVE "\xe9"
#define JUMP_THROUGH_MEMORY "\xff\x25"
#define CLEAR_FRAME_AND_SAVE_RDX "\x31\xed\x49\x89\xd1"

enum { JUMP_BYTES = 5, ENDBR64_BYTES = 4 };

/* Takes the bytes if they come next. */
static bool accept(struct cursor *code, const char *bytes)
{
    const size_t size = strlen(bytes);
    const bool matches = code->left >= size && memcmp(code->at, bytes, size) == 0;

    if (matches)
        cursor_take(code, size);
    return matches;
}

/* Where the instruction at `start` points, if it is `opcode` with a relative operand; else 0. */
static uint64_t jump_operand(Elf *elf, uint64_t start, const char *opcode)
{
    struct cursor code = elf_bytes_at(elf, start);
    const size_t before = code.left;

    accept(&code, ENDBR64);
    accept(&code, BND_PREFIX);
    if (!accept(&code, opcode))
        return 0;
    const int32_t distance = (int32_t)cursor_fixed(&code, 4);
    return code.failed ? 0 : start + (before - code.left) + (uint64_t)distance;
}

bool x86_64_is_only_a_jump(Elf *elf, uint64_t start, uint64_t size, uint64_t *target)
{
    *target = size <= ENDBR64_BYTES + JUMP_BYTES ? jump_operand(elf, start, JUMP_RELATIVE) : 0;
    return *target != 0;
}

bool x86_64_is_start_routine(Elf *elf, uint64_t address)
{
    struct cursor code = elf_bytes_at(elf, address);

    accept(&code, ENDBR64);
    return accept(&code, CLEAR_FRAME_AND_SAVE_RDX);
}

uint64_t x86_64_plt_slot(Elf *elf, uint64_t entry)
{
    return jump_operand(elf, entry, JUMP_THROUGH_MEMORY);
}
