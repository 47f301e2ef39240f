/* Finds the files that describe a module, and only those that are provably the same build. */
#ifndef SYMBOLS_BINARY_H
#define SYMBOLS_BINARY_H

#include "symbols/dwarf/split_dwarf.h"
#include "symbols/symbol_options.h"

struct binary {
    elf_file_array files;   /* the binary, its debug file, its MiniDebugInfo: any or none */
    Elf *code;              /* the one with the instructions, or NULL */
    Elf *debug;             /* the one with DWARF, or NULL */
    struct elf_file shared; /* what dwz has moved out of `debug`, if any */
    struct split_search split;
    struct phrase problem; /* why the module's own path would not do, in words after it */
    char *flaw;            /* the first debug data that was there and of no use, and why; or NULL */
};

/* Set `options` and `end_ns`, and leave the rest zero. */
struct binary_finder {
    const struct symbol_options *options;
    uint64_t end_ns; /* when the profile ended, or 0 */
    struct build_id_cache cache;
    struct catalogue catalogue;
};

/* Also leaves a copy of each in the cache. */
struct binary binary_open(struct binary_finder *finder, const struct module *module);
void binary_close(struct binary *binary);

void binary_note_flaw(struct binary *binary, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void binary_finder_free(struct binary_finder *finder);

#endif
