/* Names the stubs through which a binary calls into others. */
#ifndef SYMBOLS_PLT_H
#define SYMBOLS_PLT_H

#include "symbols/symbol_table.h"

struct plt {
    struct dynamic *dynamic;
    ARRAY(GElf_Shdr) sections;
};

/* The caller frees `sections`. */
struct plt plt_of(struct dynamic *dynamic);

/* NULL if the address is not in the PLT. Otherwise the raw name of the function that its stub
 * leads to, or "" for the code that all stubs share. */
const char *plt_find(const struct plt *plt, const struct symbol_table *symbols, uint64_t address);

#endif
