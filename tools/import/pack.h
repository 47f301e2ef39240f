/* Takes a pack apart, into the profiles that it holds and their names. */
#ifndef IMPORT_PACK_H
#define IMPORT_PACK_H

#include "model/packed_symbols.h"

struct pack_member {
    struct bytes name; /* of the file that it was */
    struct bytes contents;
};

typedef ARRAY(struct pack_member) pack_member_array;

bool pack_recognises(struct bytes head);

/* Adds to `members`, which point into `pack`, and to `names`. `path` is for messages. */
bool pack_open(struct bytes pack, const char *path, pack_member_array *members,
               struct packed_symbols *names);

/* The step of pack_open that reads the names, once they are inflated. False if they are
 * malformed, and then the caller complains. */
bool pack_read_symbols(struct bytes message, struct packed_symbols *names);

#endif
