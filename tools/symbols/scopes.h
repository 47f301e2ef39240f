/* Finds the DWARF functions, real and inlined, that a set of addresses lie in. It walks only the
 * compilation units that have any of them, and each of those once. */
#ifndef SYMBOLS_SCOPES_H
#define SYMBOLS_SCOPES_H

#include "base/table.h"
#include "symbols/debug_info.h"

struct scope {
    Dwarf_Die die;
    uint32_t outer; /* the scope that it is inlined into, or NOT_FOUND */
};

struct place {
    uint64_t address;
    uint64_t function_start; /* by the symbol table, or 0 */
    uint32_t location;       /* the caller's */
    uint32_t scope;          /* the innermost, or NOT_FOUND */
    Dwarf_CU *unit;          /* that has the line, or NULL */
    uint32_t file, line;
    uint32_t first_line; /* of the run of code that the line is from */
};

struct scopes {
    ARRAY(struct place) places; /* in order of address, each with no scope and no line at first */
    ARRAY(struct scope) all;
    bool has_broken_references;
};

/* `name` is the binary's, for showing progress. */
void scopes_find(struct scopes *scopes, struct debug_info *info, const char *name);

/* The function that all at the place is inlined into, or NULL. */
Dwarf_Die *scopes_function(const struct scopes *scopes, const struct place *place);

#endif
