#include "symbols/elf/machine.h"

#define BTI_C 0xd503245fU
#define NOP 0xd503201fU
#define BRANCH_TO_X17 0xd61f0220U
#define CLEAR_X29 0xd280001dU
#define CLEAR_X30 0xd280001eU
#define SET_X8_TO_RT_SIGRETURN 0xd2801168U
#define SYSTEM_CALL 0xd4000001U

#define IS_BRANCH(code) (((code)&0xfc000000) == 0x14000000)
#define IS_PAGE_TO_X16(code) (((code)&0x9f00001f) == 0x90000010)
#define IS_LOAD_X17_FROM_X16(code) (((code)&0xffc003ff) == 0xf9400211)

/* The longest entry is adrp, ldr, add, autia1716, br and a nop. */
enum { STEP = 4, LONGEST_ENTRY = 6, PAGE_BITS = 12 };

static uint32_t code_at(Elf *elf, uint64_t address)
{
    struct cursor code = elf_bytes_at(elf, address);

    return (uint32_t)cursor_fixed(&code, STEP);
}

static uint64_t signed_field(uint64_t value, unsigned bits)
{
    const uint64_t sign = UINT64_C(1) << (bits - 1);

    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* Without BTI, _start has a nop in the landing pad's place. */
static uint64_t past_landing_pad(Elf *elf, uint64_t address)
{
    return code_at(elf, address) == BTI_C || code_at(elf, address) == NOP ? address + STEP
                                                                          : address;
}

static uint64_t only_jump(Elf *elf, uint64_t start, uint64_t size)
{
    const uint64_t jump = past_landing_pad(elf, start);
    const uint32_t code = code_at(elf, jump);

    return start + size == jump + STEP && IS_BRANCH(code) ? jump + signed_field(code, 26) * STEP
                                                          : 0;
}

static bool is_start_routine(Elf *elf, uint64_t address)
{
    address = past_landing_pad(elf, address);
    return code_at(elf, address) == CLEAR_X29 && code_at(elf, address + STEP) == CLEAR_X30;
}

static bool is_signal_return(Elf *elf, uint64_t address)
{
    return code_at(elf, address) == SET_X8_TO_RT_SIGRETURN &&
           code_at(elf, address + STEP) == SYSTEM_CALL;
}

static uint64_t slot_loaded_at(Elf *elf, uint64_t address)
{
    const uint32_t page = code_at(elf, address), load = code_at(elf, address + STEP);
    const uint64_t pages = signed_field((page >> 5) << 2 | (page >> 29 & 3), 21);

    return IS_LOAD_X17_FROM_X16(load) ? (((address >> PAGE_BITS) + pages) << PAGE_BITS) +
                                            (uint64_t)(load >> 10 & 0xfff) * 8
                                      : 0;
}

/* Entries have 16 or 24 bytes, as they guard their branches or not, so this goes by the code. */
static uint64_t plt_slot(Elf *elf, uint64_t address)
{
    address -= address % STEP;
    if (code_at(elf, address) == BTI_C)
        address += STEP;
    const bool is_padding = code_at(elf, address) == NOP;

    for (uint64_t back = 0; back < LONGEST_ENTRY; back++) {
        const uint32_t code = code_at(elf, address - back * STEP);
        if (IS_PAGE_TO_X16(code))
            return slot_loaded_at(elf, address - back * STEP);
        if (code == BRANCH_TO_X17 && back > 0 && !is_padding)
            break;
    }
    return 0;
}

const struct machine aarch64_machine = {only_jump, is_start_routine, is_signal_return,
                                        "__kernel_rt_sigreturn", plt_slot};
