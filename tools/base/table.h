/* The reader's one hash table: an array (see memory.h) whose items can also be found by key.
 * An item's id is its index. Its key is its first members, up to and including the one named as
 * `last`; there must be no padding among them. A table of zeros is an empty one. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include <stdint.h>

#include "base/memory.h"
#include "format/cursor.h"

#define NOT_FOUND UINT32_MAX

struct index {
    struct slot *slots;
    size_t used, capacity;
};

#define TABLE(type)                                                                                \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
        struct index index;                                                                        \
    }

/* The id of the item that has the key of `*item`, which is added if there is none. */
#define table_intern(table, item, last) table_intern_sized(table, item, KEY_SIZE(item, last))

/* The same, but it adds nothing and may give NOT_FOUND. */
#define table_find(table, item, last)                                                              \
    index_find(&(table)->index, (table)->items, item, sizeof *(table)->items, KEY_SIZE(item, last))

#define table_free(table)                                                                          \
    (array_free(table), free((table)->index.slots), (table)->index = (struct index){0})

/* Each distinct text once, so that equal texts have equal addresses and can be part of a key. */
struct text_pool {
    struct arena arena;
    TABLE(struct bytes) texts;
};

/* The pool's copy, with a terminator. */
const char *pool_intern(struct text_pool *pool, struct bytes text);
void pool_free(struct text_pool *pool);

/* The texts are numbered from 0 as they come. `pooled` is as pool_intern gave it. */
uint32_t pool_id(const char *pooled);

/* A number for each text of one pool, at first 0. It hashes nothing. */
typedef id_array text_map;

/* The result is good until the next call. */
unsigned *text_map_at(text_map *map, const char *pooled);

/* The rest serves the macros above. */
#define KEY_SIZE(item, last) (offsetof(__typeof__(*(item)), last) + sizeof(item)->last)
#define table_intern_sized(table, item, key_size)                                                  \
    (array_reserve(table, (table)->count + 1),                                                     \
     index_intern(&(table)->index, (table)->items, &(table)->count, item, sizeof *(table)->items,  \
                  key_size))

uint32_t index_find(const struct index *index, const void *items, const void *item,
                    size_t item_size, size_t key_size);
uint32_t index_intern(struct index *index, void *items, size_t *count, const void *item,
                      size_t item_size, size_t key_size);

#endif
