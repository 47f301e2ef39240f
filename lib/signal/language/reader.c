#include "signal/language/reader.h"

#include "signal/base/intern.h"
#include "signal/base/sys.h"

static bool move_to_block(struct reader *reader, uintptr_t address)
{
    const uintptr_t low = address & -(uintptr_t)READER_BLOCK_BYTES;
    const uint8_t *block = reader->find_block(low);

    reader->window = (struct address_range){low, block ? low + READER_BLOCK_BYTES : low};
    reader->to_window = (uintptr_t)block - low;
    return block != NULL;
}

bool reader_move_window(struct reader *reader, uintptr_t address)
{
    if (reader->find_block)
        return move_to_block(reader, address);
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

uint64_t read_hash(struct reader *reader, uint64_t hash, uintptr_t address, size_t size)
{
    hash += size;
    for (struct bytes piece; size > 0 && (piece = read_bytes(reader, address, size)).size > 0;) {
        hash = intern_hash(hash, piece);
        address += piece.size;
        size -= piece.size;
    }
    return hash;
}

void read_text(struct reader *reader, struct characters string, struct sink *text)
{
    enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00 };

    for (size_t i = 0; i < string.length; i++) {
        uint32_t code = read_character(reader, string, i);
        if (code >> 10 == HIGH_SURROGATE >> 10 && i + 1 < string.length &&
            read_character(reader, string, i + 1) >> 10 == LOW_SURROGATE >> 10)
            code = 0x10000 + (code % 1024 << 10) + read_character(reader, string, ++i) % 1024;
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
