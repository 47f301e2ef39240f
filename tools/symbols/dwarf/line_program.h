/* Runs a unit's program in .debug_line. libdw's own table will not do: it sorts the rows by
 * address, which mixes those of live code with those that the linker has discarded or merged. */
#ifndef SYMBOLS_DWARF_LINE_PROGRAM_H
#define SYMBOLS_DWARF_LINE_PROGRAM_H

#include "format/cursor.h"

/* The line of the code from `start` to just before `end`. A sequence is a section of an object. */
struct line_row {
    uint64_t start, end;
    uint32_t file, line;
    uint64_t sequence_start;
    uint32_t first_line; /* of the sequence */
};

struct line_program {
    struct cursor code; /* has failed if the program is damaged */
    struct bytes operand_counts;
    uint8_t instruction_size, line_range;
    int8_t line_base;

    uint64_t address;
    uint32_t file, line;
    bool is_in_sequence;
    struct line_row last;
};

void line_program_start(struct line_program *program, struct bytes section, uint64_t offset);

/* Returns false after the last. */
bool line_program_next(struct line_program *program, struct line_row *row);

#endif
