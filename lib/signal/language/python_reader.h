/* Reads the interpreter's objects, which may be half built or gone. Every read is checked, and what
 * cannot be read is 0. Signal-safe. */
#ifndef LANGUAGE_PYTHON_READER_H
#define LANGUAGE_PYTHON_READER_H

#include "format/sink.h"
#include "signal/base/memory.h"
#include "signal/language/python_layout.h"

enum { PYTHON_WINDOW_BYTES = 512 };

/* One walk's view. Set the first two. */
struct python_reader {
    const struct python_layout *layout;
    struct memory memory;
    struct address_range window; /* what was last found readable */
    uintptr_t to_window;         /* added to an address in it, gives where its byte is */
    _Alignas(8) uint8_t copy[PYTHON_WINDOW_BYTES]; /* the window, if it came through a file */
};

bool python_move_window(struct python_reader *reader, uintptr_t address);

/* The first of the `size` bytes at that address: none if they cannot be read, else at least one.
 * They last until the next read. */
static inline struct bytes python_bytes(struct python_reader *reader, uintptr_t address,
                                        size_t size)
{
    if (!range_holds(reader->window, address) && !python_move_window(reader, address))
        return (struct bytes){NULL, 0};
    const size_t left = reader->window.high - address;
    return (struct bytes){(const void *)(address + reader->to_window), size < left ? size : left};
}

/* An unsigned number of up to 8 bytes. */
static inline READS_ANYTHING uint64_t python_number(struct python_reader *reader, uintptr_t address,
                                                    size_t size)
{
    const struct bytes bytes = python_bytes(reader, address, size);
    uint64_t number = 0;

    if (bytes.size == size)
        __builtin_memcpy(&number, bytes.data, size);
    return number;
}

static inline uintptr_t python_word(struct python_reader *reader, uintptr_t address)
{
    return python_number(reader, address, WORD_BYTES);
}

/* A frame's reference to an object. Since 3.14, its low bits are flags. */
static inline uintptr_t python_reference(struct python_reader *reader, uintptr_t address)
{
    return python_word(reader, address) & -(uintptr_t)WORD_BYTES;
}

/* Goes on from `hash` with these bytes. */
uint64_t python_hash(struct python_reader *reader, uint64_t hash, uintptr_t address, size_t size);

/* The characters of a `str`. */
struct python_string {
    uintptr_t data;
    size_t length;
    size_t width; /* of each, in bytes; 0 if it is not a string */
};

struct python_string python_string_at(struct python_reader *reader, uintptr_t object);
bool python_string_is(struct python_reader *reader, uintptr_t object, const char *ascii);

/* Adds it as UTF-8, or as many whole characters as fit. */
void python_string_copy(struct python_reader *reader, struct python_string string,
                        struct sink *text);

#endif
