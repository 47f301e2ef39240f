#include <string.h>

#include "symbols/elf/machine.h"

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define BND_PREFIX "\xf2"
#define JUMP_RELATIVE "\xe9"
#define JUMP_THROUGH_MEMORY "\xff\x25"
#define LOAD_R11 "\x4c\x8b\x1d"
#define SET_R11D "\x41\xbb"
#define CLEAR_FRAME_AND_SAVE_RDX "\x31\xed\x49\x89\xd1"
#define CALL_RT_SIGRETURN "\x48\xc7\xc0\x0f\0\0\0\x0f\x05"

enum { JUMP_BYTES = 5, ENDBR64_BYTES = 4, SHORT_ENTRY_BYTES = 8, USUAL_ENTRY_BYTES = 16 };

/* Takes the bytes if they come next. */
#define accept(code, literal) accept_bytes(code, literal, sizeof(literal) - 1)

static bool accept_bytes(struct cursor *code, const char *bytes, size_t size)
{
    const bool matches = code->left >= size && memcmp(code->at, bytes, size) == 0;

    if (matches)
        cursor_take(code, size);
    return matches;
}

/* Where the relative operand that comes next points. `end` is the address at which `code` ends. */
static uint64_t take_operand(struct cursor *code, uint64_t end)
{
    const int32_t distance = (int32_t)cursor_fixed(code, 4);

    return code->failed ? 0 : end - code->left + (uint64_t)distance;
}

static uint64_t only_jump(Elf *elf, uint64_t start, uint64_t size)
{
    struct cursor code = elf_bytes_at(elf, start);
    const uint64_t end = start + code.left;

    accept(&code, ENDBR64);
    return size <= ENDBR64_BYTES + JUMP_BYTES && accept(&code, JUMP_RELATIVE)
               ? take_operand(&code, end)
               : 0;
}

static bool is_start_routine(Elf *elf, uint64_t address)
{
    struct cursor code = elf_bytes_at(elf, address);

    accept(&code, ENDBR64);
    return accept(&code, CLEAR_FRAME_AND_SAVE_RDX);
}

static bool is_signal_return(Elf *elf, uint64_t address)
{
    struct cursor code = elf_bytes_at(elf, address);

    return accept(&code, CALL_RT_SIGRETURN);
}

/* mold first puts the entry's number in r11, and lld's retpolines load the slot into that. */
static uint64_t slot_of_entry(Elf *elf, uint64_t entry)
{
    struct cursor code = elf_bytes_at(elf, entry);
    const uint64_t end = entry + code.left;

    accept(&code, ENDBR64);
    if (accept(&code, SET_R11D))
        cursor_take(&code, 4);
    accept(&code, BND_PREFIX);
    return accept(&code, JUMP_THROUGH_MEMORY) || accept(&code, LOAD_R11) ? take_operand(&code, end)
                                                                         : 0;
}

/* Not every linker says how long its entries are. */
static uint64_t plt_slot(Elf *elf, uint64_t address)
{
    const uint64_t slot = slot_of_entry(elf, address - address % SHORT_ENTRY_BYTES);

    return slot ? slot : slot_of_entry(elf, address - address % USUAL_ENTRY_BYTES);
}

const struct machine x86_64_machine = {only_jump, is_start_routine, is_signal_return,
                                       "__restore_rt", plt_slot};
