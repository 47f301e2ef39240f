/* Bounds the cache. The disk's free space decides only whether it grows, and never what is evicted:
 * a disk may be full for a moment. */
#ifndef SYMBOLS_CACHE_LIMIT_H
#define SYMBOLS_CACHE_LIMIT_H

#include <stdbool.h>
#include <stdint.h>

/* Whether a command that has added so many bytes to the cache's folder may add a file of this size.
 */
bool cache_has_room(const char *folder, uint64_t added, uint64_t size);

/* Removes the builds that were used longest ago, until the rest are within the limit. A build is a
 * folder, and the folder's date is that of its last use. */
void cache_trim(const char *folder);

/* Removes all that is in a folder. */
void cache_empty_folder(const char *folder);

#endif
