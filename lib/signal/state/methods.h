/* Numbers the methods that samples have had on their stacks, in any language, and keeps their names
 * for the writer. A method is known by its name, file and first line, and never by an address,
 * which may be freed and used again. Signal-safe, with no lock. */
#ifndef STATE_METHODS_H
#define STATE_METHODS_H

#include "format/records.h"

enum { METHOD_NAME_BYTES = 512, METHOD_FILE_BYTES = 1536 };

/* The MODULE_MANAGED frame for that line, or for 0. The method's id is ignored. If there is no room
 * for a new method, the frame has no name. */
uint64_t methods_frame(const struct method_record *method, int64_t line);

struct method_record methods_describe(uint32_t id);

/* A small cache, which spares a runtime reading the same names for every sample. The key is a hash
 * of all that decides the value. A miss gives 0. */
uint64_t methods_cache_get(uint64_t key);
void methods_cache_put(uint64_t key, uint64_t value);

#endif
