/* A bounds-checked reader for all binary input. A read past the end gives zero and sets `failed`,
 * which stays set, so a caller reads a whole record and checks once. */
#ifndef FORMAT_CURSOR_H
#define FORMAT_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Bytes that belong to someone else. Text in this form has no terminator. */
struct bytes {
    const void *data;
    size_t size;
};

struct cursor {
    const uint8_t *at;
    size_t left;
    bool failed;
};

static inline struct cursor cursor_over(struct bytes bytes)
{
    return (struct cursor){.at = bytes.data, .left = bytes.size};
}

static inline void cursor_fail(struct cursor *cursor)
{
    cursor->failed = true;
    cursor->left = 0;
}

static inline struct bytes cursor_take(struct cursor *cursor, uint64_t size)
{
    if (size > cursor->left) {
        cursor_fail(cursor);
        return (struct bytes){"", 0};
    }
    const struct bytes taken = {cursor->at, size};
    cursor->at += size;
    cursor->left -= size;
    return taken;
}

/* A little-endian number of `size` bytes, eight at most. */
static inline uint64_t cursor_fixed(struct cursor *cursor, size_t size)
{
    const struct bytes taken = cursor_take(cursor, size);
    uint64_t value = 0;

    for (size_t i = 0; i < taken.size; i++)
        value |= (uint64_t)((const uint8_t *)taken.data)[i] << (8 * i);
    return value;
}

/* Unsigned LEB128. */
static inline uint64_t cursor_varint(struct cursor *cursor)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64 && cursor->left > 0; shift += 7) {
        const uint8_t byte = *cursor->at++;
        cursor->left--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor_fail(cursor);
    return 0;
}

/* A varint length, then that many bytes. */
static inline struct bytes cursor_sized(struct cursor *cursor)
{
    return cursor_take(cursor, cursor_varint(cursor));
}

#endif
