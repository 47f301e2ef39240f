/* From what the user typed to the files that are meant: a folder stands for its profiles, a pack
 * for those that it holds, "-" for stdin, and nothing at all for the newest *.prof in the working
 * folder. */
#ifndef IMPORT_INPUTS_H
#define IMPORT_INPUTS_H

#include <stdio.h>

#include "model/packed_symbols.h"

struct input {
    const char *path;
    bool is_from_folder; /* then it may be empty or gone: a running service is rotating its files */
    bool is_from_pack;
    struct bytes contents; /* if they are held; else `data` is NULL, and it is read by its path */
};

/* All zeros is an empty list. */
struct inputs {
    bool wants_series; /* a folder that holds a series then stands for that alone */
    ARRAY(struct input) files;
    struct packed_symbols names;
    text_array warnings;
    ARRAY(struct bytes) mappings;
    struct arena texts;
};

bool inputs_find(struct inputs *inputs, const char *const *operands, size_t count);

/* Holds the contents of every file as they are now, though it may grow or go. */
bool inputs_hold(struct inputs *inputs);

/* Adds every file to the profile, which borrows the names. It can be done again, for another. */
bool inputs_read(struct inputs *inputs, struct profile *profile);

void inputs_free(struct inputs *inputs);

#endif
