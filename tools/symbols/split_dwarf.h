/* -gsplit-dwarf leaves a binary's inlined frames in a .dwo file beside each object, which the next
 * build replaces. libdw looks for them beside the binary first, and checks their ids. */
#ifndef SYMBOLS_SPLIT_DWARF_H
#define SYMBOLS_SPLIT_DWARF_H

#include "symbols/store_folder.h"

/* Keeps the .dwo files that `debug` names, beside the store's copy of it. */
void split_dwarf_keep(struct store *store, const struct module *module, Elf *debug);

#endif
