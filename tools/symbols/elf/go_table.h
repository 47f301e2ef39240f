/* Go's own table of functions, lines and inlined calls (pclntab), from Go 1.18 on. The runtime
 * needs it, so no stripping removes it. Go's runtime/symtab.go has the layout. */
#ifndef SYMBOLS_ELF_GO_TABLE_H
#define SYMBOLS_ELF_GO_TABLE_H

#include "symbols/elf/dynamic.h"

struct go_table {
    Elf *elf;
    bool is_go; /* even if its table cannot be read, and `count` is 0 */
    uint64_t count;
    const struct go_layout *layout;
    uint64_t text, function_data, quantum;
    struct bytes names, units, files, values, functions;
};

/* The texts belong to the binary. */
struct go_frame {
    const char *function, *file;
    uint32_t line;
    uint32_t first_line; /* of the function, or 0 */
};

enum { MAX_GO_FRAMES = 128 };

struct go_table go_table_of(struct dynamic *dynamic);

/* Fills in the frames at an address, innermost first, and counts them: 0 if it is not Go's. */
size_t go_table_find(const struct go_table *table, uint64_t address,
                     struct go_frame frames[MAX_GO_FRAMES]);

/* The size and the start of the last function that starts at or before the address; or 0. */
uint64_t go_table_bounds(const struct go_table *table, uint64_t address, uint64_t *start);

#endif
