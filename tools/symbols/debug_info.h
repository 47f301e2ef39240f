/* A binary's DWARF, joined with the parts that are in other files. What is there and cannot be read
 * is noted in the binary as a flaw. */
#ifndef SYMBOLS_DEBUG_INFO_H
#define SYMBOLS_DEBUG_INFO_H

#include "symbols/binary.h"
#include "symbols/dwarf/split_unit.h"

struct debug_info {
    struct binary *binary;
    struct debug_sections sections, shared_sections;
    Dwarf *dwarf, *shared; /* the second is what dwz found in common with other binaries */
    bool has_only_lines;

    bool has_packages; /* they are opened when first needed */
    elf_file_array package_files;
    ARRAY(struct debug_sections) packages;
    ARRAY(struct split_unit) split_units;
};

/* `info` is all zeros. Returns false if there is nothing to read. Close it either way. */
bool debug_info_open(struct debug_info *info, struct binary *binary);
void debug_info_close(struct debug_info *info);

/* Steps to the next unit, or from all zeros to the first. Returns false after the last. */
bool debug_info_next_unit(struct debug_info *info, Dwarf_Die *unit);

/* Finds the entry whose children are the unit's functions, if there is one to trust. */
bool debug_info_functions(struct debug_info *info, Dwarf_Die *unit, Dwarf_Die *functions);

#endif
