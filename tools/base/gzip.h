/* gzip, through zlib. */
#ifndef BASE_GZIP_H
#define BASE_GZIP_H

#include <stdio.h>

#include "format/cursor.h"

/* Whether the file, which is left at its start, begins as gzip does. */
bool gzip_recognises(FILE *file);

/* Gives the contents as a file in memory, positioned at its end, for the caller to close. Complains
 * and gives NULL if they are damaged, or longer than `limit`. `name` is for messages. */
FILE *gzip_inflate(FILE *file, const char *name, size_t limit);

/* The caller checks `out` for errors. */
bool gzip_write(FILE *out, struct bytes contents);

#endif
