/* What a DWARF entry for a function says, in the profile's own texts. */
#ifndef SYMBOLS_DIE_H
#define SYMBOLS_DIE_H

#include <elfutils/libdw.h>

#include "model/profile.h"

/* The entry that all copies of a function, real and inlined, refer back to. */
Dwarf_Die die_origin(Dwarf_Die *die);

/* Its mangled name, or else its plain one, with the namespaces and classes around it. */
const char *die_symbol(struct profile *profile, Dwarf_Die *die);

/* An attribute such as DW_AT_call_line, or 0. */
uint32_t die_number(Dwarf_Die *die, unsigned attribute);

/* The path that an attribute such as DW_AT_call_file stands for, or "". */
const char *die_file(struct profile *profile, Dwarf_Die *die, unsigned attribute);

/* A path from a unit's line table, made as absolute and as plain as it can be. */
const char *unit_path(struct profile *profile, Dwarf_CU *unit, const char *path);

#endif
