#include "signal/base/intern.h"

#include "format/sink.h"

enum { SLOTS = 2 * (INTERN_MAX_ENTRIES + 1) };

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
        hash = (hash + word + 1) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

static const struct entry *entry_of(const struct intern_table *table, uint32_t id)
{
    return (const struct entry *)(table->entries + table->offsets[id]);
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
    const size_t offset = atomic_fetch_add(&table->used, size);

    if (offset + size > INTERN_BYTES)
        return 0;
    const uint32_t id = atomic_fetch_add(&table->count, 1) + 1;
    if (id > INTERN_MAX_ENTRIES)
        return 0;

    struct entry *entry = (struct entry *)(table->entries + offset);
    struct sink sink = sink_over(entry->value_then_key, key.size + value.size);
    entry->key_size = (uint32_t)key.size;
    entry->value_size = (uint32_t)value.size;
    sink_bytes(&sink, value);
    sink_bytes(&sink, key);
    table->offsets[id] = (uint32_t)offset;

    for (uint64_t slot = intern_hash(0, key);; slot++) {
        uint16_t empty = 0;
        if (atomic_compare_exchange_strong(&table->slots[slot % SLOTS], &empty, (uint16_t)id))
            return id;
    }
}
