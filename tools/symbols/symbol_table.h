/* The function symbols of a binary's files, by address. */
#ifndef SYMBOLS_SYMBOL_TABLE_H
#define SYMBOLS_SYMBOL_TABLE_H

#include "symbols/binary.h"
#include "symbols/eh_frame.h"
#include "symbols/elf/dynamic.h"

struct symbol {
    uint64_t start;
    uint64_t size;  /* 0 if the assembler was not told */
    uint64_t limit; /* with no size, how far it may run on if no other symbol comes first */
    uint64_t reach; /* the farthest end of this symbol and all before it */
    const char *name;
    unsigned rank; /* among aliases, the lowest is the name that a programmer would write */
};

struct symbol_table {
    ARRAY(struct symbol) symbols;
    struct eh_frame frames;
};

/* The names belong to the binary, or with no file of it to the profile. The caller frees `symbols`.
 */
struct symbol_table symbol_table_of(const struct profile *profile, const struct binary *binary,
                                    const struct dynamic *dynamic);

/* The function that the address is in, or NULL. Never a neighbour. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

/* The next best name for the same code, or NULL. */
const struct symbol *symbol_table_alias(const struct symbol_table *table,
                                        const struct symbol *symbol);

#endif
