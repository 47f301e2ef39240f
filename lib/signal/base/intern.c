#include "signal/base/intern.h"

#include "format/hash.h"
#include "format/sink.h"
#include "signal/base/footprint.h"

enum { SLOTS = 2 * (INTERN_MAX_ENTRIES + 1) };

_Static_assert(INTERN_BLOCK_BYTES / 8 * INTERN_BLOCKS <= UINT16_MAX + 1, "an offset has 16 bits");

struct entry {
    uint32_t key_size;
    uint32_t value_size;
    uint8_t value_then_key[];
};

uint64_t intern_hash(uint64_t hash, struct bytes bytes)
{
    struct cursor cursor = cursor_over(bytes);

    while (cursor.left > 0) {
        uint64_t word;
        if (cursor.left >= sizeof word)
            memcpy(&word, cursor_take(&cursor, sizeof word).data, sizeof word);
        else
            word = cursor_fixed(&cursor, cursor.left);
        hash = (hash + word + 1) * GOLDEN_RATIO;
        hash ^= hash >> 32;
    }
    return hash;
}

static struct entry *entry_at(const struct intern_table *table, size_t offset)
{
    const size_t block = offset / INTERN_BLOCK_BYTES;
    const uint8_t *start = block ? table->later_blocks[block - 1] : table->first_block;

    return (struct entry *)(start + offset % INTERN_BLOCK_BYTES);
}

static const struct entry *entry_of(const struct intern_table *table, uint32_t id)
{
    return entry_at(table, (size_t)table->offsets[id] * 8);
}

/* Finds room within one block. */
static bool reserve(struct intern_table *table, size_t size, size_t *offset)
{
    size_t used = table->used;

    do {
        const size_t left = INTERN_BLOCK_BYTES - used % INTERN_BLOCK_BYTES;
        *offset = size <= left ? used : used + left;
        const size_t block = *offset / INTERN_BLOCK_BYTES;
        if (size > INTERN_BLOCK_BYTES || block >= INTERN_BLOCKS ||
            (block && !footprint_take_once(&table->later_blocks[block - 1], INTERN_BLOCK_BYTES)))
            return false;
    } while (!atomic_compare_exchange_weak(&table->used, &used, *offset + size));
    return true;
}

struct bytes intern_key(const struct intern_table *table, uint32_t id)
{
    const struct entry *entry = entry_of(table, id);

    return (struct bytes){entry->value_then_key + entry->value_size, entry->key_size};
}

const void *intern_value(const struct intern_table *table, uint32_t id)
{
    return entry_of(table, id)->value_then_key;
}

uint32_t intern_find(struct intern_table *table, struct bytes key)
{
    for (uint64_t slot = intern_hash(0, key);; slot++) {
        const uint32_t id = atomic_load(&table->slots[slot % SLOTS]);
        if (id == 0)
            return 0;
        const struct bytes found = intern_key(table, id);
        if (found.size == key.size && memcmp(found.data, key.data, key.size) == 0)
            return id;
    }
}

uint32_t intern_add(struct intern_table *table, struct bytes key, struct bytes value)
{
    const size_t size = (sizeof(struct entry) + key.size + value.size + 7) & ~(size_t)7;
    size_t offset = 0;

    if (table->count >= INTERN_MAX_ENTRIES || !reserve(table, size, &offset))
        return 0;
    const uint32_t id = atomic_fetch_add(&table->count, 1) + 1;
    if (id > INTERN_MAX_ENTRIES)
        return 0;

    struct entry *entry = entry_at(table, offset);
    struct sink sink = sink_over(entry->value_then_key, key.size + value.size);
    entry->key_size = (uint32_t)key.size;
    entry->value_size = (uint32_t)value.size;
    sink_bytes(&sink, value);
    sink_bytes(&sink, key);
    table->offsets[id] = (uint16_t)(offset / 8);

    for (uint64_t slot = intern_hash(0, key);; slot++) {
        uint16_t empty = 0;
        if (atomic_compare_exchange_strong(&table->slots[slot % SLOTS], &empty, (uint16_t)id))
            return id;
    }
}
