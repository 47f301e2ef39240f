/* The DWARF sections that names need, inflated, and ELF files that are made of them. libdw is shown
 * only those, so what can be read does not depend on the version of elfutils. */
#ifndef SYMBOLS_DWARF_DEBUG_SECTIONS_H
#define SYMBOLS_DWARF_DEBUG_SECTIONS_H

#include <elfutils/libdw.h>

#include "base/memory.h"
#include "symbols/elf/elf_file.h"

enum debug_part {
    DEBUG_INFO,
    DEBUG_TYPES,
    DEBUG_ABBREV,
    DEBUG_STR,
    DEBUG_STR_OFFSETS,
    DEBUG_LINE,
    DEBUG_LINE_STR,
    DEBUG_ADDR,
    DEBUG_RANGES,
    DEBUG_RNGLISTS,
    DEBUG_CU_INDEX,
    DEBUG_PARTS
};

struct debug_sections {
    Elf *elf; /* that they are from, and which must outlast them */
    struct bytes parts[DEBUG_PARTS];
    ARRAY(void *) inflated;
    struct phrase problem; /* why one could not be read, or empty */
};

/* With `is_split`, those whose names end in .dwo. */
struct debug_sections debug_sections_of(Elf *elf, bool is_split);
void debug_sections_free(struct debug_sections *sections);

/* Their bytes are not copied, and must outlast it. NULL if it fails, and dwarf_errmsg says why. */
Dwarf *debug_sections_begin(const struct debug_sections *sections);
void debug_sections_end(Dwarf *dwarf);

/* A descriptor for a .dwo file in memory that holds them, or -1. */
int debug_sections_write_split(const struct debug_sections *sections);

#endif
