/* Bounds the store: by a fixed size, and by half of the room that its disk has for it. */
#ifndef SYMBOLS_STORE_LIMIT_H
#define SYMBOLS_STORE_LIMIT_H

#include <stdbool.h>
#include <stdint.h>

/* Whether a file of this size may be copied into the store's folder. */
bool store_has_room(const char *folder, uint64_t size);

/* Removes the builds that were used longest ago, until the rest are within the limit. A build is a
 * folder, and the folder's date is that of its last use. */
void store_trim(const char *folder);

#endif
