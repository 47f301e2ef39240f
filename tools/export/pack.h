/* Writes a pack: the files of a profile as they are, and then the names of its addresses. The
 * caller checks `out` for errors. */
#ifndef EXPORT_PACK_H
#define EXPORT_PACK_H

#include <stdio.h>

#include "model/profile.h"

void pack_write_profile(FILE *out, const char *name, struct bytes contents);

/* Ends the pack. `profile` has its names, and `as_read` is its locations before it had them. */
bool pack_write_symbols(FILE *out, const struct profile *profile, const struct location *as_read);

#endif
