/* -gsplit-dwarf leaves only a skeleton of each unit in the binary. Its functions are in a .dwo file
 * beside the object, which the next build replaces, or in a package (.dwp) of all those. */
#ifndef SYMBOLS_DWARF_SPLIT_DWARF_H
#define SYMBOLS_DWARF_SPLIT_DWARF_H

#include <elfutils/libdw.h>

#include "symbols/cache/build_id_cache.h"
#include "symbols/elf/catalogue.h"

/* Where a module's split files may be. */
struct split_search {
    const struct module *module;
    struct elf_file debug; /* that has the skeletons */
    struct build_id_cache *cache;
    const struct catalogue *catalogue;
};

/* The name of a skeleton's .dwo file; NULL if the unit is not a skeleton. */
const char *split_dwarf_name(Dwarf_Die *unit);
uint64_t split_dwarf_id(Dwarf_Die *unit);

/* These open the files that go by the right name; their ids have yet to be checked. The caller
 * closes them and frees the array. */
elf_file_array split_dwarf_packages(const struct split_search *search);
elf_file_array split_dwarf_objects(const struct split_search *search, Dwarf_Die *skeleton);

/* Keeps a file in the cache: the skeleton's .dwo, or with no skeleton the module's package. */
void split_dwarf_keep_file(const struct split_search *search, struct elf_file file,
                           Dwarf_Die *skeleton);

/* Keeps all of them that are where the build left them. */
void split_dwarf_keep(const struct split_search *search);

#endif
