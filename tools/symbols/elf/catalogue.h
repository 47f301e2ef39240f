/* The ELF files in the folders that the user has named, at any depth. */
#ifndef SYMBOLS_ELF_CATALOGUE_H
#define SYMBOLS_ELF_CATALOGUE_H

#include <stdbool.h>

#include "base/memory.h"

struct catalogued_file {
    const char *build_id; /* or "" */
    const char *path;
};

/* All zeros is one that has yet to be filled. */
struct catalogue {
    bool is_filled;
    ARRAY(struct catalogued_file) files;
    struct arena texts;
};

/* Does nothing the second time. */
void catalogue_fill(struct catalogue *catalogue, const text_array *folders);
void catalogue_free(struct catalogue *catalogue);

#endif
