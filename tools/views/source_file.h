/* Finds and reads the source files that a profile names. */
#ifndef VIEWS_SOURCE_FILE_H
#define VIEWS_SOURCE_FILE_H

#include <stdbool.h>
#include <stdint.h>

#include "model/profile.h"

struct source_file {
    text_array lines; /* from line 1, with tabs expanded and no line ends */
    uint64_t modified_s;
    const char *path;  /* where it was found */
    bool was_withheld; /* it is there, but out of bounds */
    struct arena texts;
};

/* Tries ever shorter ends of the path under each of `folders`, then the path itself. Returns false,
 * and leaves `source` empty, if there is no such file. */
bool source_file_read(struct source_file *source, const char *path, const text_array *folders);

/* The same for text that will be passed on. A profile can name any file, so unless a binary's debug
 * data named this one, it must really lie under one of `folders` or the working folder. `path` is
 * one of the profile's texts. */
bool source_file_read_to_share(struct source_file *source, const struct profile *profile,
                               const char *path, const text_array *folders);

void source_file_free(struct source_file *source);

#endif
