/* Copies of the names that modules export, which outlast the modules. The walker makes them and the
 * writer reads them. Signal-safe, with no lock. */
#ifndef STATE_KEPT_EXPORTS_H
#define STATE_KEPT_EXPORTS_H

#include "format/records.h"
#include "format/sink.h"

/* Room for good, for so many symbols with names of that size in all. It has none if it is not
 * there. */
struct sink kept_exports_reserve(size_t count, size_t name_bytes);

void kept_exports_put(struct sink *exports, const struct symbol_record *symbol);

/* Fills in all but the module. */
bool kept_exports_next(struct cursor *exports, struct symbol_record *symbol);

#endif
