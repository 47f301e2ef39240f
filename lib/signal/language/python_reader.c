#include "signal/language/python_reader.h"

#include "signal/base/intern.h"
#include "signal/base/sys.h"

bool python_move_window(struct python_reader *reader, uintptr_t address)
{
    const int file = reader->memory.file;
    const size_t size = file < 0 ? PAGE_BYTES : sizeof reader->copy;
    const uintptr_t low = address & -size;
    uint64_t word;
    const bool is_readable =
        file < 0 ? memory_read(&reader->memory, address & -(uintptr_t)WORD_BYTES, &word)
                 : low != 0 && sys(pread64, file, reader->copy, size, low) == (long)size;

    reader->window = (struct address_range){low, is_readable ? low + size : low};
    reader->to_window = file < 0 ? 0 : (uintptr_t)reader->copy - low;
    return is_readable;
}

uint64_t python_hash(struct python_reader *reader, uint64_t hash, uintptr_t address, size_t size)
{
    hash += size;
    for (struct bytes piece; size > 0 && (piece = python_bytes(reader, address, size)).size > 0;) {
        hash = intern_hash(hash, piece);
        address += piece.size;
        size -= piece.size;
    }
    return hash;
}

struct python_string python_string_at(struct python_reader *reader, uintptr_t object)
{
    enum { WIDTH_SHIFT = 2, IS_COMPACT = 1 << 5, IS_ASCII = 1 << 6, MAX_LENGTH = 4096 };
    const uint64_t state = python_number(reader, object + STRING_STATE, 1);
    const size_t length = python_word(reader, object + OBJECT_LENGTH);
    const size_t width = state >> WIDTH_SHIFT & 7;
    const uintptr_t end = object + reader->layout->string_data;

    if (width != 1 && width != 2 && width != 4)
        return (struct python_string){0};
    return (struct python_string){
        .data = !(state & IS_COMPACT) ? python_word(reader, end)
                : state & IS_ASCII    ? object + reader->layout->ascii_data
                                      : end,
        .length = length < MAX_LENGTH ? length : MAX_LENGTH,
        .width = width,
    };
}

static uint32_t character_at(struct python_reader *reader, struct python_string string, size_t i)
{
    return (uint32_t)python_number(reader, string.data + i * string.width, string.width);
}

bool python_string_is(struct python_reader *reader, uintptr_t object, const char *ascii)
{
    const struct python_string string = python_string_at(reader, object);
    size_t same = 0;

    while (same < string.length && ascii[same] &&
           character_at(reader, string, same) == (uint8_t)ascii[same])
        same++;
    return same == string.length && !ascii[same];
}

void python_string_copy(struct python_reader *reader, struct python_string string,
                        struct sink *text)
{
    for (size_t i = 0; i < string.length; i++) {
        const uint32_t code = character_at(reader, string, i);
        /* Python keeps the bytes of a path that is not UTF-8 as U+DC80 to U+DCFF. */
        const bool is_byte = code < 0x80 || code >> 7 == 0xdc80 >> 7;
        unsigned more = is_byte ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;

        if (text->capacity - text->size <= more)
            return;
        sink_byte(text, (uint8_t)(is_byte ? code : 0xff80u >> more | code >> 6 * more));
        while (more-- > 0)
            sink_byte(text, (uint8_t)(0x80 | (code >> 6 * more & 0x3f)));
    }
}
