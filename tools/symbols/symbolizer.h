/* Turns the addresses in one binary into frames, from all that its files say. */
#ifndef SYMBOLS_SYMBOLIZER_H
#define SYMBOLS_SYMBOLIZER_H

#include "symbols/binary.h"

/* Gives a frame to each of the locations, which are in order of address. Notes in the binary
 * what it could not read. */
void symbolize_locations(struct profile *profile, struct binary *binary, const char *module_name,
                         const unsigned *locations, size_t count);

#endif
