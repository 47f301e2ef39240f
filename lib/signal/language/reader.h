/* Reads a runtime's objects, which may be half built or gone. Every read is checked, and what
 * cannot be read is 0. With a file, such as /proc/PID/mem, they may be another process's.
 * Signal-safe. */
#ifndef LANGUAGE_READER_H
#define LANGUAGE_READER_H

#include "format/sink.h"
#include "signal/base/memory.h"

enum { READER_WINDOW_BYTES = 512, READER_BLOCK_BYTES = 2048 };

/* One walk's view of one runtime. */
struct reader {
    struct memory memory;
    uint32_t module; /* the runtime's own */
    uintptr_t bias;
    union { /* what its `recognize` filled in */
        void *state;
        struct cpython *python;
        const struct v8 *v8;
    };
    /* Or NULL. Stands in for the file: gives the block at an aligned address, or NULL. */
    const uint8_t *(*find_block)(uintptr_t address);
    struct address_range window; /* what was last found readable */
    uintptr_t to_window;         /* added to an address in it, gives where its byte is */
    _Alignas(8) uint8_t copy[READER_WINDOW_BYTES]; /* the window, if it came through a file */
};

bool reader_move_window(struct reader *reader, uintptr_t address);

/* The first of the `size` bytes at that address: none if they cannot be read, else at least one.
 * They last until the next read. */
static inline struct bytes read_bytes(struct reader *reader, uintptr_t address, size_t size)
{
    if (!range_holds(reader->window, address) && !reader_move_window(reader, address))
        return (struct bytes){NULL, 0};
    const size_t left = reader->window.high - address;
    return (struct bytes){(const void *)(address + reader->to_window), size < left ? size : left};
}

/* An unsigned number of up to 8 bytes. */
static inline READS_ANYTHING uint64_t read_number(struct reader *reader, uintptr_t address,
                                                  size_t size)
{
    const struct bytes bytes = read_bytes(reader, address, size);
    uint64_t number = 0;

    if (bytes.size == size)
        __builtin_memcpy(&number, bytes.data, size);
    return number;
}

static inline uintptr_t read_word(struct reader *reader, uintptr_t address)
{
    return read_number(reader, address, WORD_BYTES);
}

/* Goes on from `hash` with these bytes. */
uint64_t read_hash(struct reader *reader, uint64_t hash, uintptr_t address, size_t size);

/* A row of characters, in Latin-1, UTF-16 or UTF-32. */
struct characters {
    uintptr_t data;
    size_t length;
    size_t width; /* of each, in bytes; 0 if what was read is not a string */
};

static inline uint32_t read_character(struct reader *reader, struct characters string, size_t i)
{
    return (uint32_t)read_number(reader, string.data + i * string.width, string.width);
}

/* Adds them as UTF-8, or as many whole ones as fit. */
void read_text(struct reader *reader, struct characters string, struct sink *text);

#endif
