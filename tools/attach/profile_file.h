/* The file that an out-of-process recording writes, and what all of its chunks share. */
#ifndef ATTACH_PROFILE_FILE_H
#define ATTACH_PROFILE_FILE_H

#include <limits.h>

#include "format/chunk.h"
#include "format/records.h"

struct profile_file {
    char path[PATH_MAX];
    int descriptor;
    uint32_t run;
    uint64_t last_image, samples;
    bool has_failed;
    struct chunk_packer *packer;
};

/* `pattern` is SAMPLER_OUTPUT's, or NULL, and is filled in from `process`. Complains if it fails.
 */
bool profile_file_open(struct profile_file *file, const char *pattern,
                       const struct process_record *process);

/* For a profile that is read back at once. Takes over the descriptor. */
void profile_file_adopt(struct profile_file *file, int descriptor);

/* Complains of the first failure. */
bool profile_file_append(struct profile_file *file, struct chunk_header header,
                         struct bytes contents);

uint64_t profile_file_new_image(struct profile_file *file);

/* Prints the closing line, on a terminal. */
void profile_file_announce(const struct profile_file *file);

void profile_file_close(struct profile_file *file);

#endif
