/* What a DWARF entry for a function says, in the profile's own texts. */
#ifndef SYMBOLS_DWARF_DIE_H
#define SYMBOLS_DWARF_DIE_H

#include <elfutils/libdw.h>

#include "model/profile.h"

/* The entry that all copies of a function, real and inlined, refer back to. */
Dwarf_Die die_origin(Dwarf_Die *die);

/* Whether that is a function's. A reference that was never relocated leads to offset 0. */
bool die_has_origin(Dwarf_Die *die);

/* Its mangled name, or else its plain one, with the namespaces and classes around it. */
const char *die_symbol(struct profile *profile, Dwarf_Die *die);

/* Whether the linker's symbol is the name of this function, and not just of the same code. */
bool die_is_named(Dwarf_Die *die, const char *symbol);

/* An attribute such as DW_AT_name, or NULL. The text belongs to the binary. */
const char *die_text(Dwarf_Die *die, unsigned attribute);

/* An attribute such as DW_AT_call_line, or 0. */
uint32_t die_number(Dwarf_Die *die, unsigned attribute);

/* The path that an attribute such as DW_AT_call_file stands for, or "". */
const char *die_file(struct profile *profile, Dwarf_Die *die, unsigned attribute);

/* A file of a unit's line table, as absolute and as plain as it can be; or "". */
const char *unit_file(struct profile *profile, Dwarf_CU *unit, uint64_t number);

#endif
