/* A bounds-checked writer into a fixed buffer: the counterpart of cursor.h. What does not fit is
 * dropped and sets `failed`. Signal-safe. */
#ifndef FORMAT_SINK_H
#define FORMAT_SINK_H

#include <string.h>

#include "format/cursor.h"

enum { VARINT_MAX_BYTES = 10 };

struct sink {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed;
};

static inline struct bytes bytes_of_text(const char *text)
{
    return (struct bytes){text, strlen(text)};
}

static inline bool bytes_spell(struct bytes bytes, const char *text)
{
    return bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}

static inline struct sink sink_over(void *buffer, size_t capacity)
{
    return (struct sink){.data = buffer, .capacity = capacity};
}

static inline struct bytes sink_contents(const struct sink *sink)
{
    return (struct bytes){sink->data, sink->size};
}

static inline void sink_byte(struct sink *sink, uint8_t byte)
{
    if (sink->size < sink->capacity)
        sink->data[sink->size++] = byte;
    else
        sink->failed = true;
}

static inline void sink_bytes(struct sink *sink, struct bytes bytes)
{
    if (bytes.size > sink->capacity - sink->size) {
        sink->failed = true;
    } else if (bytes.size > 0) {
        memmove(sink->data + sink->size, bytes.data, bytes.size);
        sink->size += bytes.size;
    }
}

static inline void sink_fixed(struct sink *sink, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sink_byte(sink, (uint8_t)(value >> (8 * i)));
}

static inline void sink_varint(struct sink *sink, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        sink_byte(sink, (uint8_t)(value | 0x80));
    sink_byte(sink, (uint8_t)value);
}

static inline void sink_sized(struct sink *sink, struct bytes bytes)
{
    sink_varint(sink, bytes.size);
    sink_bytes(sink, bytes);
}

#endif
