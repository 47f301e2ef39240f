/* The names that a process's generated code has now, by address. They wait here until a sample uses
 * them: a perf map also names what never runs, with text such as a regular expression's that the
 * profile must not give away. Signal-safe; one caller at a time. */
#ifndef RECORD_CODE_TABLE_H
#define RECORD_CODE_TABLE_H

#include "format/records.h"

enum { CODE_MAX_NAME_BYTES = 1024 };

/* All zeros is an empty one. Its memory follows the code that is there now, not all that ever was.
 */
struct code_table {
    struct code_memory *memory;
};

/* Takes the range from whatever had it. Returns whether a sample has been waiting for this name,
 * which the caller must then write. With no memory left, the range has no name. */
bool code_table_add(struct code_table *table, const struct code_record *code);

/* Notes a sample at the address. Returns whether that has a name which the caller must now write,
 * and fills in the range and the name, which lasts until the next call. */
bool code_table_use(struct code_table *table, uint64_t address, struct code_record *code);

/* For a new file. */
void code_table_mark_all_unwritten(struct code_table *table);

/* Leaves it empty. In a forked child, it may have been in the middle of a change. */
void code_table_free(struct code_table *table);

#endif
