/* Finds the DWARF functions, real and inlined, that a set of addresses lie in. It walks only the
 * compilation units that have any of them, and each of those once. */
#ifndef SYMBOLS_SCOPES_H
#define SYMBOLS_SCOPES_H

#include <elfutils/libdw.h>

#include "base/table.h"

struct scope {
    Dwarf_Die die;
    uint32_t outer; /* the scope that it is inlined into, or NOT_FOUND */
};

struct place {
    uint64_t address;
    uint32_t location; /* the caller's */
    uint32_t scope;    /* the innermost, or NOT_FOUND */
    Dwarf_Line *line;  /* or NULL */
    Dwarf_CU *unit;    /* that has the line */
};

struct scopes {
    ARRAY(struct place) places; /* in order of address, each with no scope and no line at first */
    ARRAY(struct scope) all;
};

/* `name` is the binary's, for showing progress. */
void scopes_find(struct scopes *scopes, Dwarf *dwarf, const char *name);

#endif
