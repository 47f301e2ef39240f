/* Finds the files that describe a module, and only those that are provably the same build. */
#ifndef SYMBOLS_BINARY_H
#define SYMBOLS_BINARY_H

#include "symbols/store_folder.h"
#include "symbols/symbol_options.h"

#define VDSO_PATH "[vdso]"

struct binary {
    elf_file_array files;  /* the binary, its debug file, its MiniDebugInfo: any or none */
    Elf *code;             /* the one with the instructions, or NULL */
    Elf *debug;            /* the one with DWARF, or NULL */
    struct phrase problem; /* why the module's own path would not do, in words after it */
};

struct catalogued_file {
    const char *build_id;
    const char *path;
};

/* Set `options` and `end_ns`, and leave the rest zero. */
struct binary_finder {
    const struct symbol_options *options;
    uint64_t end_ns; /* when the profile ended, or 0 */
    struct store store;
    bool has_catalogue;
    ARRAY(struct catalogued_file) catalogue; /* of the user's folders */
    struct arena texts;
};

/* Also leaves a copy of each in the store. */
struct binary binary_open(struct binary_finder *finder, const struct module *module);
void binary_close(struct binary *binary);

void binary_finder_free(struct binary_finder *finder);

#endif
