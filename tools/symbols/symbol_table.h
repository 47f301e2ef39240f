/* The function symbols of a binary's files, by address. */
#ifndef SYMBOLS_SYMBOL_TABLE_H
#define SYMBOLS_SYMBOL_TABLE_H

#include "symbols/binary.h"
#include "symbols/eh_frame.h"

struct symbol {
    uint64_t start;
    uint64_t size;  /* 0 if the assembler was not told */
    uint64_t reach; /* the farthest end of this symbol and all before it */
    const char *name;
    unsigned rank;   /* among aliases, the lowest is the name that a programmer would write */
    bool may_run_on; /* with no size, it lasts until the next: its table leaves none out */
};

struct symbol_table {
    ARRAY(struct symbol) symbols;
    struct eh_frame frames;
};

/* The names belong to the binary. The caller frees `symbols`. */
struct symbol_table symbol_table_of(const struct binary *binary);

/* The raw name of the function that the address is in, or NULL. Never a neighbour's. */
const char *symbol_table_find(const struct symbol_table *table, uint64_t address);

#endif
