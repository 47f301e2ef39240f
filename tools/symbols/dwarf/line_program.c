#include "symbols/dwarf/line_program.h"

#include <dwarf.h>

enum outcome { NO_ROW, ROW, LAST_ROW };

static void start_sequence(struct line_program *program)
{
    program->address = 0;
    program->file = program->line = 1;
    program->is_in_sequence = false;
}

void line_program_start(struct line_program *program, struct bytes section, uint64_t offset)
{
    struct cursor code = cursor_over(section);

    cursor_take(&code, offset);
    const uint64_t length = cursor_fixed(&code, 4);
    const bool is_wide = length == DWARF3_LENGTH_64_BIT;
    code = cursor_over(cursor_take(&code, is_wide ? cursor_fixed(&code, 8) : length));
    const uint64_t version = cursor_fixed(&code, 2);
    cursor_take(&code, version >= 5 ? 2 : 0); /* the sizes of addresses */
    struct cursor header = cursor_over(cursor_take(&code, cursor_fixed(&code, is_wide ? 8 : 4)));

    *program = (struct line_program){.instruction_size = (uint8_t)cursor_fixed(&header, 1)};
    cursor_take(&header, version >= 4 ? 2 : 1); /* operations in an instruction, and is_stmt */
    program->line_base = (int8_t)cursor_fixed(&header, 1);
    program->line_range = (uint8_t)cursor_fixed(&header, 1);
    program->operand_counts = cursor_take(&header, cursor_fixed(&header, 1) - 1);
    if (header.failed || version < 2 || version > 5 || program->line_range == 0)
        cursor_fail(&code);
    program->code = code;
    start_sequence(program);
}

static uint64_t take_signed(struct cursor *code)
{
    const size_t before = code->left;
    const uint64_t value = cursor_varint(code), bits = 7 * (before - code->left);

    return bits > 0 && bits < 64 && value >> (bits - 1) ? value - (UINT64_C(1) << bits) : value;
}

static enum outcome run_extended(struct line_program *program)
{
    struct cursor operands = cursor_over(cursor_sized(&program->code));
    const uint64_t opcode = cursor_fixed(&operands, 1);

    if (opcode == DW_LNE_set_address && operands.left <= sizeof program->address)
        program->address = cursor_fixed(&operands, operands.left);
    return opcode == DW_LNE_end_sequence ? LAST_ROW : NO_ROW;
}

static enum outcome run_instruction(struct line_program *program)
{
    struct cursor *code = &program->code;
    const uint64_t opcode = cursor_fixed(code, 1), first_special = program->operand_counts.size + 1;
    const uint64_t size = program->instruction_size;

    if (opcode >= first_special) {
        program->address += (opcode - first_special) / program->line_range * size;
        program->line +=
            (uint32_t)(program->line_base + (int)((opcode - first_special) % program->line_range));
        return ROW;
    }
    switch (opcode) {
    case 0:
        return run_extended(program);
    case DW_LNS_copy:
        return ROW;
    case DW_LNS_advance_pc:
        program->address += cursor_varint(code) * size;
        break;
    case DW_LNS_const_add_pc:
        program->address += (UINT8_MAX - first_special) / program->line_range * size;
        break;
    case DW_LNS_fixed_advance_pc:
        program->address += cursor_fixed(code, 2);
        break;
    case DW_LNS_advance_line:
        program->line += (uint32_t)take_signed(code);
        break;
    case DW_LNS_set_file:
        program->file = (uint32_t)cursor_varint(code);
        break;
    default:
        for (int i = ((const uint8_t *)program->operand_counts.data)[opcode - 1]; i > 0; i--)
            cursor_varint(code);
    }
    return NO_ROW;
}

bool line_program_next(struct line_program *program, struct line_row *row)
{
    struct line_row *last = &program->last;

    while (program->code.left > 0) {
        const enum outcome outcome = run_instruction(program);
        if (outcome == NO_ROW)
            continue;
        if (!program->is_in_sequence)
            *last = (struct line_row){.start = program->address,
                                      .sequence_start = program->address,
                                      .first_line = program->line};
        *row = *last;
        row->end = last->start = program->address;
        last->file = program->file;
        last->line = program->line;
        program->is_in_sequence = true;
        if (outcome == LAST_ROW)
            start_sequence(program);
        if (row->start < row->end)
            return true;
    }
    return false;
}
