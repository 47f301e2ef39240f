/* Knows the files that people take for a profile and that no importer reads. */
#ifndef IMPORT_UNREADABLE_H
#define IMPORT_UNREADABLE_H

#include "format/cursor.h"

#define SPEEDSCOPE_ADVICE                                                                          \
    "Give sampler the file that it was made from, or have its writer make folded stacks, as "      \
    "`py-spy record --format raw` does"

/* Judges the start of a file. If it is one of those, says what it is and how to convert it. */
bool refuse_if_unreadable(const char *name, struct bytes head);

#endif
