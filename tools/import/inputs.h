/* From what the user typed to the files that are meant: a folder stands for its *.prof, "-" for
 * stdin, and nothing at all for the newest *.prof in the working folder. */
#ifndef IMPORT_INPUTS_H
#define IMPORT_INPUTS_H

#include <stdio.h>

#include "model/profile.h"

struct input {
    const char *path;
    bool is_from_folder; /* then it may be empty or gone: a running service is rotating its files */
    FILE *spool;         /* the copy of a pipe, which could not be read twice */
};

/* All zeros is an empty list. */
struct inputs {
    ARRAY(struct input) files;
    struct arena paths;
};

bool inputs_find(struct inputs *inputs, const char *const *operands, size_t count);

/* Adds every file to the profile. It can be done again, for another profile. */
bool inputs_read(struct inputs *inputs, struct profile *profile);

void inputs_free(struct inputs *inputs);

#endif
