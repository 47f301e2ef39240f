/* What an instruction does to the flow and to the frame. The patterns are the A64 encodings. */
#include "arch/arch.h"

enum { ZERO_OR_SP = 31, FIRST_STUB_REGISTER = 16, LAST_STUB_REGISTER = 17 };

static uint32_t bits(uint32_t code, unsigned first, unsigned count)
{
    return code >> first & ((1u << count) - 1);
}

static int32_t signed_bits(uint32_t code, unsigned first, unsigned count)
{
    return (int32_t)(code << (32 - first - count)) >> (32 - count);
}

/* For a field in which 31 is the zero register. */
static uint32_t plain_register(uint32_t code, unsigned first)
{
    return bits(code, first, 5) == ZERO_OR_SP ? NO_REGISTER : bits(code, first, 5);
}

static void add(struct instruction *it, enum effect_kind kind, uint32_t value, uint32_t base,
                int32_t offset)
{
    it->effects[it->effect_count++] = (struct effect){kind, (uint8_t)value, (uint8_t)base, offset};
}

static void go(struct instruction *it, enum flow flow, int32_t instructions)
{
    it->flow = flow;
    it->target = it->next + (uintptr_t)((int64_t)(instructions - 1) * INSTRUCTION_BYTES);
}

static void decode_branch_to_register(struct instruction *it, uint32_t code)
{
    enum { JUMP, CALL, RETURN, AUTHENTICATED = 0x800 };
    const uint32_t kind = bits(code, 21, 3), to = bits(code, 5, 5);

    if (kind == RETURN) {
        it->flow = FLOW_RETURN;
        add(it, EFFECT_SET, REGISTER_PC, code & AUTHENTICATED ? REGISTER_LINK : to, 0);
    } else if (kind == JUMP && to >= FIRST_STUB_REGISTER && to <= LAST_STUB_REGISTER) {
        it->flow = FLOW_JUMP_BY_SLOT; /* the end of a PLT entry or a veneer, or a tail call */
        add(it, EFFECT_SET, REGISTER_PC, REGISTER_LINK, 0);
    } else {
        it->flow = kind == CALL ? FLOW_CALL : kind == JUMP ? FLOW_JUMP_ANYWHERE : FLOW_STOP;
    }
}

static void decode_branch(struct instruction *it, uint32_t code)
{
    if ((code & 0x7c000000) == 0x14000000)
        go(it, code >> 31 ? FLOW_CALL : FLOW_JUMP, signed_bits(code, 0, 26));
    else if (code >> 24 == 0x54 || (code & 0x7e000000) == 0x34000000) /* b.cond, cbz */
        go(it, FLOW_BRANCH, signed_bits(code, 5, 19));
    else if ((code & 0x7e000000) == 0x36000000) /* tbz */
        go(it, FLOW_BRANCH, signed_bits(code, 5, 14));
    else if (code >> 25 == 0x6b)
        decode_branch_to_register(it, code);
    else if (code >> 24 == 0xd4 && bits(code, 21, 3) != 0) /* brk, hlt */
        it->flow = FLOW_STOP;
    if (it->flow == FLOW_CALL)
        add(it, EFFECT_SET, REGISTER_LINK, NO_REGISTER, 0);
}

/* One register or two, at base + offset or at the base, which may then be moved by the offset. */
static void transfer(struct instruction *it, uint32_t code, unsigned count, bool is_word,
                     int32_t offset, uint32_t indexing)
{
    enum { AFTER = 1, BEFORE = 3 };
    const uint32_t base = bits(code, 5, 5);
    const bool is_vector = bits(code, 26, 1), loads = bits(code, 22, count == 2 ? 1 : 2);

    for (unsigned i = 0; i < count && !is_vector; i++) {
        const uint32_t value = plain_register(code, 10 * i);
        if (is_word)
            add(it, loads ? EFFECT_LOAD : EFFECT_STORE, value, base,
                (indexing == AFTER ? 0 : offset) + (int32_t)i * WORD_BYTES);
        else if (loads)
            add(it, EFFECT_SET, value, NO_REGISTER, 0);
    }
    if (indexing == AFTER || indexing == BEFORE)
        add(it, EFFECT_SET, base, base, offset);
}

static void decode_transfer(struct instruction *it, uint32_t code)
{
    const uint32_t size = code >> 30;
    const bool is_word = size == 3 && !bits(code, 23, 1);

    if ((code & 0x3a000000) == 0x28000000) { /* a pair */
        const int32_t each = 4 << (bits(code, 26, 1) ? size : size / 2);
        transfer(it, code, 2, size == 2, each * signed_bits(code, 15, 7), bits(code, 23, 2));
    } else if ((code & 0x3b200000) == 0x38000000 && code >> 22 != 0x3e2) { /* not prfum */
        transfer(it, code, 1, is_word, signed_bits(code, 12, 9), bits(code, 10, 2));
    } else if ((code & 0x3b000000) == 0x39000000 && code >> 22 != 0x3e6) { /* not prfm */
        transfer(it, code, 1, is_word, (int32_t)(bits(code, 10, 12) << size), 0);
    } else if ((code & 0xbe800000) == 0x0c800000) { /* ld1 and its kin, moving the base */
        add(it, EFFECT_SET, bits(code, 5, 5), NO_REGISTER, 0);
    }
}

static void decode_arithmetic(struct instruction *it, uint32_t code)
{
    const uint32_t result = bits(code, 0, 5);
    /* A logical operation with an immediate, and a sum with an extended register. */
    const bool may_set_sp = ((code & 0x1f800000) == 0x12000000 && bits(code, 29, 2) != 3) ||
                            (code & 0x3fe00000) == 0x0b200000;

    if ((code & 0xbf800000) == 0x91000000) { /* add and sub of an immediate */
        const int32_t amount = (int32_t)(bits(code, 10, 12) << 12 * bits(code, 22, 1));
        add(it, EFFECT_SET, result, bits(code, 5, 5), bits(code, 30, 1) ? -amount : amount);
    } else if ((code & 0xffe0ffe0) == 0xaa0003e0) { /* mov */
        add(it, EFFECT_SET, plain_register(code, 0), plain_register(code, 16), 0);
    } else if ((code & 0x1fe00000) != 0x1a400000) { /* ccmp has no result */
        add(it, EFFECT_SET, may_set_sp ? result : plain_register(code, 0), NO_REGISTER, 0);
    }
}

/* "adrp x16, PAGE; ldr x17, [x16, OFFSET]; add x16, x16, OFFSET" begins every linker's. */
static bool decode_plt_entry(struct instruction *it, const uint32_t *code, uintptr_t address)
{
    if ((code[0] & 0x9f00001f) != 0x90000010 || (code[1] & 0xffc003ff) != 0xf9400211 ||
        (code[2] & 0xffc003ff) != 0x91000210)
        return false;
    const int64_t pages = (int64_t)signed_bits(code[0], 5, 19) * 4 + bits(code[0], 29, 2);
    it->flow = FLOW_JUMP_BY_SLOT;
    it->target = (address / 4096 + (uintptr_t)pages) * 4096 + bits(code[2], 10, 12);
    it->next = address + 4 * INSTRUCTION_BYTES;
    add(it, EFFECT_SET, REGISTER_PC, REGISTER_LINK, 0);
    return true;
}

struct instruction arch_decode(const uint8_t bytes[static DECODE_BYTES], uintptr_t address)
{
    struct instruction it = {.flow = FLOW_ON, .next = address + INSTRUCTION_BYTES};
    uint32_t words[3];

    memcpy(words, bytes, sizeof words);
    const uint32_t code = words[0], group = bits(code, 25, 4);
    if (group == 0 || address % INSTRUCTION_BYTES != 0)
        it.flow = FLOW_STOP;
    else if (decode_plt_entry(&it, words, address))
        return it;
    else if (group >> 1 == 5)
        decode_branch(&it, code);
    else if ((group & 5) == 4)
        decode_transfer(&it, code);
    else if (group >> 1 == 4 || (group & 7) == 5)
        decode_arithmetic(&it, code);
    else if ((code & 0xffa0f800) == 0x04205000) /* addvl and addpl, by the width of a vector */
        add(&it, EFFECT_SET, bits(code, 0, 5), NO_REGISTER, 0);
    return it;
}
