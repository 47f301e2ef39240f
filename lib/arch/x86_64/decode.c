/* Reads one instruction: its length, where it goes next, and how it moves whole registers. */
#include "arch/arch.h"

/* What follows each opcode:
 *   .  nothing     b  a byte     w  2 bytes     d  4 bytes     a  8 bytes
 *   z  2 or 4 bytes              v  2, 4 or 8 bytes
 *   m  ModRM       B  ModRM, b   Z  ModRM, z    g  ModRM, and an immediate if it is TEST
 *   p  an opcode: it is a prefix                x  it traps, or we do not follow it */
static const char one_byte_forms[] = "mmmmbzxxmmmmbzxx"
                                     "mmmmbzxxmmmmbzxx"
                                     "mmmmbzpxmmmmbzpx"
                                     "mmmmbzpxmmmmbzpx"
                                     "pppppppppppppppp"
                                     "................"
                                     "xxxmppppzZbB...."
                                     "bbbbbbbbbbbbbbbb"
                                     "BZxBmmmmmmmmmmmm"
                                     "..........x....."
                                     "aaaa....bz......"
                                     "bbbbbbbbvvvvvvvv"
                                     "BBw.xxBZx.xxxbxx"
                                     "mmmmxxx.mmmmmmmm"
                                     "bbbbbbbbddxb...."
                                     "pxppx.gg......mm";
static const char two_byte_forms[] = "mmmmx.....xxxm.B"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmxxxxmmmmmmmm"
                                     "......x.xxxxxxxx"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "BBBBmmm.mmmmmmmm"
                                     "dddddddddddddddd"
                                     "mmmmmmmmmmmmmmmm"
                                     "...mBmxx...mBmmm"
                                     "mmmmmmmmmxBmmmmm"
                                     "mmBmBBBm........"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmx";

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };
enum { MAP_0F = 0x100, MAP_0F38 = 0x200, MAP_0F3A = 0x300 };
enum { MAX_PREFIXES = 14 };

struct fields {
    const uint8_t *at;
    unsigned rex;
    bool is_16_bit;
    unsigned opcode;    /* with its map */
    unsigned extension; /* ModRM's middle field */
    uint8_t reg;        /* the same, as a register */
    uint8_t base;       /* the other operand, or what its address counts from; may be NO_REGISTER */
    bool is_memory;
    int32_t displacement;
    int32_t immediate;
};

static uint8_t dwarf_number(unsigned low_bits, bool is_extended)
{
    static const uint8_t numbers[] = {0, 2, 1, 3, 7, 6, 4, 5};

    return is_extended ? 8 + (low_bits & 7) : numbers[low_bits & 7];
}

static int32_t take_number(struct fields *fields, unsigned size)
{
    int32_t number = size == 1 ? (int8_t)*fields->at : 0;

    if (size == sizeof number)
        memcpy(&number, fields->at, sizeof number);
    fields->at += size;
    return number;
}

/* Returns the opcode's form. */
static char take_opcode(struct fields *fields)
{
    for (int i = 0; i < MAX_PREFIXES && one_byte_forms[*fields->at] == 'p'; i++) {
        fields->is_16_bit |= *fields->at == 0x66;
        fields->rex = *fields->at >> 4 == 4 ? *fields->at : 0;
        fields->at++;
    }
    const uint8_t first = *fields->at++, second = *fields->at;
    unsigned map = 0;

    if (first == 0x0f) {
        map = second == 0x38 ? MAP_0F38 : second == 0x3a ? MAP_0F3A : MAP_0F;
        fields->at += map != MAP_0F;
    } else if (first == 0xc5 || first == 0xc4 || first == 0x62) { /* VEX and EVEX */
        map = first == 0xc5 ? MAP_0F : (second & 7u) << 8;
        fields->at += first == 0xc5 ? 1 : first == 0xc4 ? 2 : 3;
    } else {
        fields->opcode = first;
        return one_byte_forms[first];
    }
    fields->opcode = map | *fields->at++;
    if (map == MAP_0F)
        return two_byte_forms[fields->opcode & 0xff];
    return map == MAP_0F3A ? 'B' : 'm';
}

static void take_modrm(struct fields *fields)
{
    const unsigned modrm = *fields->at++, mode = modrm >> 6;
    const bool has_sib = mode != 3 && (modrm & 7) == 4;
    const unsigned last = has_sib ? *fields->at++ : modrm;
    const bool has_index = has_sib && ((last & 0x38) != 0x20 || fields->rex & REX_X);
    const bool has_no_base = mode == 0 && (last & 7) == 5;

    fields->extension = modrm >> 3 & 7;
    fields->reg = dwarf_number(fields->extension, fields->rex & REX_R);
    fields->is_memory = mode != 3;
    fields->base = has_no_base && !has_sib    ? REGISTER_PC
                   : has_no_base || has_index ? NO_REGISTER
                                              : dwarf_number(last, fields->rex & REX_B);
    fields->displacement = take_number(fields, mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
}

static unsigned immediate_size(const struct fields *fields, char form)
{
    const unsigned full = fields->is_16_bit && !(fields->rex & REX_W) ? 2 : 4;

    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'z':
    case 'Z':
        return full;
    case 'v':
        return fields->rex & REX_W ? 8 : full;
    case 'w':
        return 2;
    case 'd':
        return 4;
    case 'a':
        return 8;
    case 'g':
        return fields->extension > 1 ? 0 : fields->opcode & 1 ? full : 1;
    default:
        return 0;
    }
}

static void add(struct instruction *instruction, enum effect_kind kind, uint8_t value, uint8_t base,
                int32_t offset)
{
    instruction->effects[instruction->effect_count++] = (struct effect){kind, value, base, offset};
}

static void push(struct instruction *instruction, uint8_t value)
{
    add(instruction, EFFECT_STORE, value, REGISTER_SP, -WORD_BYTES);
    add(instruction, EFFECT_SET, REGISTER_SP, REGISTER_SP, -WORD_BYTES);
}

static void pop(struct instruction *instruction, uint8_t value)
{
    add(instruction, EFFECT_SET, REGISTER_SP, REGISTER_SP, WORD_BYTES);
    add(instruction, EFFECT_LOAD, value, REGISTER_SP, -WORD_BYTES);
}

static void clobber(struct instruction *instruction, uint8_t value)
{
    add(instruction, EFFECT_SET, value, NO_REGISTER, 0);
}

static void describe_stack_use(const struct fields *fields, struct instruction *instruction)
{
    const unsigned opcode = fields->opcode;
    const uint8_t named = dwarf_number(opcode, fields->rex & REX_B);

    if (opcode >> 3 == 0x50 >> 3) {
        push(instruction, named);
    } else if (opcode >> 3 == 0x58 >> 3) {
        pop(instruction, named);
    } else if (opcode == 0x68 || opcode == 0x6a || opcode == 0x9c ||
               (opcode == 0xff && fields->extension == 6)) {
        push(instruction, NO_REGISTER);
    } else if (opcode == 0x9d || opcode == 0x8f) {
        pop(instruction, NO_REGISTER);
    } else if (opcode == 0xc3 || opcode == 0xc2) { /* what it pops besides is the caller's */
        pop(instruction, REGISTER_PC);
    } else if (opcode == 0xc9) { /* leave */
        add(instruction, EFFECT_SET, REGISTER_SP, REGISTER_FP, 0);
        pop(instruction, REGISTER_FP);
    }
}

static void describe_64_bit_move(const struct fields *fields, struct instruction *instruction)
{
    const unsigned opcode = fields->opcode;
    const uint8_t reg = fields->reg, base = fields->base;
    const uint8_t known_base = base == REGISTER_PC ? NO_REGISTER : base;
    const bool has_immediate = opcode == 0x81 || opcode == 0x83;
    const bool is_arithmetic = opcode < 0x38 && opcode % 8 < 4;

    if (opcode == 0x8b && fields->is_memory)
        add(instruction, EFFECT_LOAD, reg, known_base, fields->displacement);
    else if (opcode == 0x8b || opcode == 0x8d)
        add(instruction, EFFECT_SET, reg, known_base, fields->displacement);
    else if (opcode == 0x89 && fields->is_memory)
        add(instruction, EFFECT_STORE, reg, known_base, fields->displacement);
    else if (opcode == 0x89)
        add(instruction, EFFECT_SET, base, reg, 0);
    else if (is_arithmetic && opcode & 2)
        clobber(instruction, reg);
    else if (fields->is_memory)
        return;
    else if (has_immediate && fields->extension == 0)
        add(instruction, EFFECT_SET, base, base, fields->immediate);
    else if (has_immediate && fields->extension == 5)
        add(instruction, EFFECT_SET, base, base, (int32_t)(0u - (uint32_t)fields->immediate));
    else if (is_arithmetic || (has_immediate && fields->extension != 7))
        clobber(instruction, base);
    else if (opcode == 0x87) /* xchg */
        clobber(instruction, base), clobber(instruction, reg);
}

static enum flow flow_of(const struct fields *fields)
{
    const unsigned opcode = fields->opcode;

    if (opcode >> 4 == 0x7 || opcode >> 4 == (MAP_0F | 0x80) >> 4 || opcode >> 2 == 0xe0 >> 2)
        return FLOW_BRANCH;
    if (opcode == 0xe9 || opcode == 0xeb)
        return FLOW_JUMP;
    if (opcode == 0xe8 || (opcode == 0xff && fields->extension == 2))
        return FLOW_CALL;
    if (opcode == 0xff && fields->extension == 4)
        return fields->base == REGISTER_PC ? FLOW_JUMP_BY_SLOT : FLOW_JUMP_ANYWHERE;
    return opcode == 0xc3 || opcode == 0xc2 ? FLOW_RETURN : FLOW_ON;
}

struct instruction arch_decode(const uint8_t code[static DECODE_BYTES], uintptr_t address)
{
    struct fields fields = {.at = code};
    const char form = take_opcode(&fields);

    if (form == 'x' || form == 'p')
        return (struct instruction){.flow = FLOW_STOP};
    if (form == 'm' || form == 'B' || form == 'Z' || form == 'g')
        take_modrm(&fields);
    fields.immediate = take_number(&fields, immediate_size(&fields, form));

    struct instruction instruction = {.flow = flow_of(&fields),
                                      .next = address + (uintptr_t)(fields.at - code)};
    const int32_t distance = fields.opcode == 0xff ? fields.displacement : fields.immediate;
    instruction.target = instruction.next + (uintptr_t)distance;
    describe_stack_use(&fields, &instruction);
    if (fields.rex & REX_W)
        describe_64_bit_move(&fields, &instruction);
    if (instruction.flow == FLOW_JUMP_BY_SLOT || instruction.flow == FLOW_JUMP_ANYWHERE)
        pop(&instruction, REGISTER_PC);
    return instruction;
}
