#include "base/table.h"

#include <string.h>

#include "format/hash.h"

/* As a key size: the item is a struct bytes, and the key is what it points to. */
enum { KEY_IS_TEXT = 0 };

enum { FIRST_SLOTS = 16 };

struct slot {
    uint32_t hash;
    uint32_t id_plus_one; /* 0 in an empty slot */
};

static struct bytes key_of(const void *item, size_t key_size)
{
    return key_size == KEY_IS_TEXT ? *(const struct bytes *)item : (struct bytes){item, key_size};
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * GOLDEN_RATIO;
    return hash ^ hash >> 32;
}

static uint64_t word_at(const void *bytes, size_t offset)
{
    uint64_t word;

    memcpy(&word, (const char *)bytes + offset, sizeof word);
    return word;
}

/* The last word may overlap the one before it. */
static uint32_t hash_of(struct bytes key)
{
    enum { WORD = sizeof(uint64_t) };
    struct cursor cursor = cursor_over(key);
    uint64_t hash = key.size;

    if (key.size < WORD)
        return (uint32_t)mix(hash, cursor_fixed(&cursor, key.size));
    for (size_t at = 0; at < key.size - WORD; at += WORD)
        hash = mix(hash, word_at(key.data, at));
    return (uint32_t)mix(mix(hash, word_at(key.data, key.size - WORD)), 0);
}

/* The slot that holds the item's key, or else the empty one where it belongs. */
static struct slot *probe(const struct index *index, uint32_t hash, const char *items,
                          const void *item, size_t item_size, size_t key_size)
{
    const struct bytes key = key_of(item, key_size);

    for (size_t at = hash;; at++) {
        struct slot *slot = &index->slots[at & (index->capacity - 1)];
        if (slot->id_plus_one == 0)
            return slot;
        if (slot->hash != hash)
            continue;
        const struct bytes other = key_of(items + (slot->id_plus_one - 1) * item_size, key_size);
        if (other.size == key.size && memcmp(other.data, key.data, key.size) == 0)
            return slot;
    }
}

static void grow(struct index *index)
{
    const size_t capacity = index->capacity ? 2 * index->capacity : FIRST_SLOTS;
    struct slot *slots = allocate(capacity, sizeof *slots);

    for (size_t i = 0; i < index->capacity; i++) {
        if (index->slots[i].id_plus_one == 0)
            continue;
        size_t at = index->slots[i].hash;
        while (slots[at & (capacity - 1)].id_plus_one != 0)
            at++;
        slots[at & (capacity - 1)] = index->slots[i];
    }
    free(index->slots);
    index->slots = slots;
    index->capacity = capacity;
}

uint32_t index_find(const struct index *index, const void *items, const void *item,
                    size_t item_size, size_t key_size)
{
    if (index->used == 0)
        return NOT_FOUND;
    const uint32_t hash = hash_of(key_of(item, key_size));
    const struct slot *slot = probe(index, hash, items, item, item_size, key_size);
    return slot->id_plus_one ? slot->id_plus_one - 1 : NOT_FOUND;
}

uint32_t index_intern(struct index *index, void *items, size_t *count, const void *item,
                      size_t item_size, size_t key_size)
{
    if (3 * index->used >= 2 * index->capacity)
        grow(index);

    const uint32_t hash = hash_of(key_of(item, key_size));
    struct slot *slot = probe(index, hash, items, item, item_size, key_size);
    if (slot->id_plus_one == 0) {
        memcpy((char *)items + *count * item_size, item, item_size);
        *slot = (struct slot){hash, (uint32_t)(++*count)};
        index->used++;
    }
    return slot->id_plus_one - 1;
}

const char *pool_intern(struct text_pool *pool, struct bytes text)
{
    const size_t known = pool->texts.count;
    const uint32_t id = table_intern_sized(&pool->texts, &text, KEY_IS_TEXT);

    if (id == known) {
        char *copy = mempcpy(arena_take(&pool->arena, sizeof id + text.size + 1), &id, sizeof id);
        pool->texts.items[id].data = memcpy(copy, text.data, text.size);
    }
    return pool->texts.items[id].data;
}

uint32_t pool_id(const char *pooled)
{
    uint32_t id;

    memcpy(&id, pooled - sizeof id, sizeof id);
    return id;
}

unsigned *text_map_at(text_map *map, const char *pooled)
{
    const uint32_t id = pool_id(pooled);

    while (map->count <= id)
        array_push(map, 0);
    return &map->items[id];
}

void pool_free(struct text_pool *pool)
{
    arena_free(&pool->arena);
    table_free(&pool->texts);
}
