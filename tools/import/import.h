/* Reads files into a profile. Each format is an importer: a file here and a row in import.c. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include <stdio.h>

#include "model/profile.h"

/* An open file. It can always seek, and is never empty. */
struct source {
    const char *name;    /* for messages */
    FILE *file;          /* at its start */
    uint64_t size;       /* when it was opened; it may be growing */
    bool is_one_of_many; /* then nothing to read in it is only worth a warning */
};

struct importer {
    /* Judges the first IMPORT_HEAD_BYTES of a file, or all of a shorter one. */
    bool (*recognises)(struct bytes head);
    /* Adds the file to the profile. Flaws that leave something to show are for profile_warn. */
    bool (*read)(struct profile *profile, const struct source *source);
};

enum { IMPORT_HEAD_BYTES = 64 << 10 };

extern const struct importer native_importer, pprof_importer, cpuprofile_importer,
    perf_script_importer, folded_importer;

/* Gives the source, inflated if it is gzipped, to the first importer that recognises it. */
bool import_source(struct profile *profile, const struct source *source);

/* Reads the start of a file into `head`, inflated if it is gzipped, and closes the descriptor. It
 * gives nothing, and does not complain, if it cannot. */
struct bytes import_peek(int descriptor, void *head, unsigned size);

#endif
