/* Goes through a program and the libraries that the loader will find for it outside the system's
 * folders, without running anything. Paths are spelled as a profile will have them. */
#ifndef SYMBOLS_ELF_LIBRARIES_H
#define SYMBOLS_ELF_LIBRARIES_H

#include "base/table.h"
#include "symbols/elf/elf_file.h"

/* A binary that has been asked for. */
struct wanted_library {
    const char *name;    /* as it was asked for */
    const char *path;    /* or NULL if it is the system's, or nowhere */
    const char *rpath;   /* known once it is opened; NULL if it has none */
    const char *runpath; /* the same */
    uint32_t wanted_by;  /* or NOT_FOUND for the program */
};

struct libraries {
    const char *path;     /* of the one in hand */
    struct elf_file file; /* the same */

    TABLE(struct wanted_library) wanted;
    uint32_t next;
    GElf_Half machine;
    struct text_pool texts;
};

/* `libraries` is all zeros. */
void libraries_start(struct libraries *libraries, const char *program);

/* Takes the next in hand, the program first. Returns false after the last. */
bool libraries_next(struct libraries *libraries);

void libraries_free(struct libraries *libraries);

#endif
