/* Joins a skeleton with the rest of its unit, from a .dwo file or a package. */
#ifndef SYMBOLS_DWARF_SPLIT_UNIT_H
#define SYMBOLS_DWARF_SPLIT_UNIT_H

#include "symbols/dwarf/debug_sections.h"

struct split_unit {
    Dwarf_Die die;
    Dwarf *dwarf; /* NULL if `split` does not have the unit */
    void *skeleton;
};

/* `binary` is the sections that the skeleton is in, and must outlast the unit. `split` need not. */
struct split_unit split_unit_open(Dwarf_Die *skeleton, const struct debug_sections *binary,
                                  const struct debug_sections *split);
void split_unit_close(struct split_unit unit);

#endif
