/* Names locations from the packs that their profile came in. */
#ifndef SYMBOLS_PACKED_H
#define SYMBOLS_PACKED_H

#include "model/packed_symbols.h"

/* Set `profile` and leave the rest zero. It need not have come in a pack. */
struct pack_symbolizer {
    struct profile *profile;
    uint32_t *functions, *frames; /* the profile's ids for the packs', or 0 */
};

/* What the packs say of a location, or NULL. */
const struct packed_place *packed_find(const struct pack_symbolizer *symbolizer, uint32_t location);

/* Whether that is only an offset in its binary. */
bool packed_is_unnamed(const struct pack_symbolizer *symbolizer, const struct packed_place *place);

/* Gives a frame to each of the locations that the packs know, and that has none. */
void pack_symbolize(struct pack_symbolizer *symbolizer, const unsigned *locations, size_t count);

void pack_symbolizer_free(struct pack_symbolizer *symbolizer);

#endif
