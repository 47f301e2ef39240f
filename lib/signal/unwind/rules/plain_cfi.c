#include "signal/unwind/rules/plain_cfi.h"

#include "signal/unwind/rules/eh_frame.h"
#include "signal/unwind/rules/fde_index.h"
#include "signal/unwind/rules/symbolic.h"

/* DWARF's call frame instructions. The last three hold an operand in their low bits. */
enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_NEGATE_RA_STATE = 0x2d, /* aarch64's; the walk strips every address of its signature */
    CFA_GNU_ARGS_SIZE = 0x2e,
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_OPERAND_MASK = 0x3f,
};

enum { COLUMN_RETURN, COLUMN_FP, COLUMN_SPARE, COLUMN_OTHER, COLUMN_COUNT };
enum { MAX_REMEMBERED = 4 };

/* A row of the unwind table. A register is saved at that distance from the CFA, or is one of: */
#define UNCHANGED INT64_MIN
#define UNDEFINED INT64_MAX

struct row {
    uint64_t base;
    uint64_t offset;
    int64_t saved[COLUMN_COUNT];
};

struct machine {
    struct fde fde;
    uint64_t bytes_left; /* from the row's first address to the one that is wanted */
    uint64_t row_bytes;  /* once it has arrived */
    struct row row, initial;
    unsigned remembered_count;
    struct row remembered[MAX_REMEMBERED];
};

enum outcome { GOES_ON, HAS_ARRIVED, NOT_PLAIN };

static unsigned column_of(const struct machine *machine, uint64_t number)
{
    return number == machine->fde.return_column ? COLUMN_RETURN
           : number == REGISTER_FP              ? COLUMN_FP
           : number == REGISTER_SPARE           ? COLUMN_SPARE
                                                : COLUMN_OTHER;
}

static enum outcome advance(struct machine *machine, uint64_t units)
{
    machine->row_bytes = units * machine->fde.code_factor;
    if (machine->row_bytes > machine->bytes_left)
        return HAS_ARRIVED;
    machine->bytes_left -= machine->row_bytes;
    return GOES_ON;
}

static enum outcome save(struct machine *machine, uint64_t number, int64_t place)
{
    machine->row.saved[column_of(machine, number)] = place;
    return number == REGISTER_SP ? NOT_PLAIN : GOES_ON;
}

static enum outcome save_at(struct machine *machine, uint64_t number, uint64_t units)
{
    return save(machine, number, (int32_t)(units * (uint64_t)machine->fde.data_factor));
}

static enum outcome restore(struct machine *machine, uint64_t number)
{
    return save(machine, number, machine->initial.saved[column_of(machine, number)]);
}

static HOT_ON_MISS enum outcome execute(struct machine *machine, struct cursor *program)
{
    const unsigned code = (unsigned)cursor_fixed(program, 1), operand = code & CFA_OPERAND_MASK;
    struct row *const row = &machine->row;
    uint64_t number;

    switch (code == operand ? code : code - operand) {
    case CFA_ADVANCE_LOC:
        return advance(machine, operand);
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        return advance(machine, cursor_fixed(program, (size_t)1 << (code - CFA_ADVANCE_LOC1)));
    case CFA_OFFSET:
        return save_at(machine, operand, cursor_varint(program));
    case CFA_OFFSET_EXTENDED:
        number = cursor_varint(program);
        return save_at(machine, number, cursor_varint(program));
    case CFA_OFFSET_EXTENDED_SF:
        number = cursor_varint(program);
        return save_at(machine, number, (uint64_t)eh_frame_signed(program));
    case CFA_RESTORE:
        return restore(machine, operand);
    case CFA_RESTORE_EXTENDED:
        return restore(machine, cursor_varint(program));
    case CFA_UNDEFINED:
        return save(machine, cursor_varint(program), UNDEFINED);
    case CFA_REMEMBER_STATE:
        if (machine->remembered_count == MAX_REMEMBERED)
            return NOT_PLAIN;
        machine->remembered[machine->remembered_count++] = *row;
        return GOES_ON;
    case CFA_RESTORE_STATE:
        if (machine->remembered_count == 0)
            return NOT_PLAIN;
        *row = machine->remembered[--machine->remembered_count];
        return GOES_ON;
    case CFA_DEF_CFA:
        row->base = cursor_varint(program);
        row->offset = cursor_varint(program);
        return GOES_ON;
    case CFA_DEF_CFA_REGISTER:
        row->base = cursor_varint(program);
        return GOES_ON;
    case CFA_DEF_CFA_OFFSET:
        row->offset = cursor_varint(program);
        return GOES_ON;
    case CFA_GNU_ARGS_SIZE:
        cursor_varint(program);
        return GOES_ON;
    default:
        return code == CFA_NOP || code == CFA_NEGATE_RA_STATE ? GOES_ON : NOT_PLAIN;
    }
}

static enum outcome run(struct machine *machine, struct bytes instructions)
{
    struct cursor program = cursor_over(instructions);
    enum outcome outcome = GOES_ON;

    while (outcome == GOES_ON && program.left > 0)
        outcome = execute(machine, &program);
    return program.failed ? NOT_PLAIN : outcome;
}

static struct symbolic callers_value(struct symbolic cfa, uint64_t number, int64_t place)
{
    return place == UNCHANGED ? (struct symbolic){.origin = (uint16_t)number}
                              : symbolic_load(symbolic_plus(cfa, place));
}

static struct rule rule_of_row(const struct row *row, uint64_t return_column)
{
    struct symbolic caller[REGISTER_COUNT];

    if (row->saved[COLUMN_RETURN] == UNDEFINED)
        return (struct rule){.kind = RULE_FIRST_FRAME};
    if (row->base >= REGISTER_PC || return_column >= REGISTER_COUNT ||
        row->saved[COLUMN_FP] == UNDEFINED || row->saved[COLUMN_SPARE] == UNDEFINED)
        return (struct rule){.kind = RULE_NONE};

    const struct symbolic cfa =
        symbolic_plus((struct symbolic){.origin = (uint16_t)row->base}, (int64_t)row->offset);
    caller[REGISTER_SP] = cfa;
    caller[REGISTER_PC] = callers_value(cfa, return_column, row->saved[COLUMN_RETURN]);
    caller[REGISTER_FP] = callers_value(cfa, REGISTER_FP, row->saved[COLUMN_FP]);
    caller[REGISTER_SPARE] = callers_value(cfa, REGISTER_SPARE, row->saved[COLUMN_SPARE]);
    return symbolic_rule(caller);
}

HOT_ON_MISS struct rule plain_cfi_rule(const struct module *module, uintptr_t address,
                                       struct address_range *row)
{
    const struct rule none = {.kind = RULE_NONE};
    uintptr_t entry = fde_index_find(module, address);
    struct machine machine;
    struct fde *const fde = &machine.fde;

    if (!entry || eh_frame_read(module_segment_at(module, entry), &entry, fde) != EH_FRAME_FDE ||
        fde->is_special || address - fde->start >= fde->size)
        return none;
    machine.bytes_left = address - fde->start;
    machine.remembered_count = 0;
    machine.row = machine.initial =
        (struct row){.base = REGISTER_COUNT, .saved = {UNCHANGED, UNCHANGED, UNCHANGED}};
    if (run(&machine, fde->common_program) != GOES_ON)
        return none;
    machine.initial = machine.row;
    const enum outcome outcome = run(&machine, fde->program);
    if (outcome == NOT_PLAIN)
        return none;

    const uintptr_t low = address - machine.bytes_left, to_end = fde->start + fde->size - low;
    *row = (struct address_range){
        low,
        low + (outcome == HAS_ARRIVED && machine.row_bytes < to_end ? machine.row_bytes : to_end)};
    return rule_of_row(&machine.row, fde->return_column);
}
