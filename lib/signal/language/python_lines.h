/* Decodes a code object's table of lines, which CPython describes in Objects/lnotab_notes.txt and,
 * since 3.11, in Objects/locations.md. Signal-safe. */
#ifndef LANGUAGE_PYTHON_LINES_H
#define LANGUAGE_PYTHON_LINES_H

#include "signal/language/python_objects.h"

/* How many lines the instruction is past the code's first line. `table` is the table's bytes, and
 * `instruction` counts units of two bytes. One with no line gets that of the one before it. */
int64_t python_line_offset(struct reader *reader, struct address_range table, uint64_t instruction);

#endif
