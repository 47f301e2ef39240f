/* A table that gives each distinct key a small number, and keeps a value with it for good. It grows
 * up to a fixed size, has no lock, and is signal-safe. Two threads that add one key at the same
 * moment may get different numbers; both work. A table of zero bytes is an empty one. */
#ifndef BASE_INTERN_H
#define BASE_INTERN_H

#include <stdatomic.h>

#include "format/cursor.h"

enum { INTERN_MAX_ENTRIES = 8191, INTERN_BLOCK_BYTES = 16 << 10, INTERN_BLOCKS = 32 };

struct intern_table {
    _Atomic uint32_t count;
    _Atomic size_t used;
    uint16_t offsets[INTERN_MAX_ENTRIES + 1]; /* in units of 8 bytes */
    _Atomic uint16_t slots[2 * (INTERN_MAX_ENTRIES + 1)];
    void *_Atomic later_blocks[INTERN_BLOCKS - 1];
    _Alignas(8) uint8_t first_block[INTERN_BLOCK_BYTES];
};

/* These return the key's number, from 1 up, or 0 if it is missing or the table is full. */
uint32_t intern_find(struct intern_table *table, struct bytes key);
uint32_t intern_add(struct intern_table *table, struct bytes key, struct bytes value);

struct bytes intern_key(const struct intern_table *table, uint32_t id);

/* Aligned to 8 bytes. */
const void *intern_value(const struct intern_table *table, uint32_t id);

/* The table's hash function. Start with any `hash`, and chain calls for more bytes. */
uint64_t intern_hash(uint64_t hash, struct bytes bytes);

#endif
