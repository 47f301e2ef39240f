/* A binary of another process's, laid out in this one as a loader would have, but only to be read.
 * The walker finds its unwind data and its instructions there. */
#ifndef OUTSIDE_COPY_H
#define OUTSIDE_COPY_H

#include "signal/unwind/module.h"

struct binary_copy {
    struct module module; /* its id is the same in every image of the profile */
    uint64_t entry;       /* as in the file */
};

/* Gives NULL unless the file is a binary for this processor. */
struct binary_copy *copy_load(int descriptor, uint32_t id);

/* Where the copy has the executable part of the file that starts at this offset, or 0. */
uintptr_t copy_find_code(const struct binary_copy *copy, uint64_t offset, uint64_t size);

/* Takes NULL too. */
void copy_free(struct binary_copy *copy);

#endif
