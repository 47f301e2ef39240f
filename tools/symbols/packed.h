/* Names locations from the packs that their profile came in. */
#ifndef SYMBOLS_PACKED_H
#define SYMBOLS_PACKED_H

#include "model/packed_symbols.h"

/* Set `profile` and leave the rest zero. It need not have come in a pack. */
struct packed_namer {
    struct profile *profile;
    uint32_t *functions, *frames; /* the profile's ids for the packs', or 0 */
};

/* What the packs say of a location, or NULL. */
const struct packed_place *packed_find(const struct packed_namer *namer, uint32_t location);

/* Whether that is only an offset in its binary. */
bool packed_is_unnamed(const struct packed_namer *namer, const struct packed_place *place);

/* Gives a frame to each of the locations that the packs know, and that has none. */
void packed_name_locations(struct packed_namer *namer, const unsigned *locations, size_t count);

void packed_namer_free(struct packed_namer *namer);

#endif
