#include "import/text_lines.h"

#include <string.h>
#include <sys/param.h>

enum { SNIFFED_BYTES = 256 };
enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATE_BITS = 10 };

static const char utf8_mark[] = "\xef\xbb\xbf";

/* Without a mark, UTF-16 shows by its ASCII, in which every other byte is zero. */
static enum text_encoding encoding_of(const uint8_t *bytes, size_t size)
{
    size_t zeros[2] = {0};

    for (size_t i = 0; i < size; i++)
        zeros[i % 2] += bytes[i] == 0;
    if (size >= 2 && ((bytes[0] == 0xff && bytes[1] == 0xfe) || zeros[1] > zeros[0] + size / 4))
        return TEXT_UTF16_LE;
    if (size >= 2 && ((bytes[0] == 0xfe && bytes[1] == 0xff) || zeros[0] > zeros[1] + size / 4))
        return TEXT_UTF16_BE;
    return TEXT_UTF8;
}

bool text_lines_recognises(struct bytes head)
{
    const size_t size = MIN(head.size, SNIFFED_BYTES);
    const uint8_t *zero = memchr(head.data, 0, size);

    /* A stray zero after a whole line spoils only its own. */
    return !zero || encoding_of(head.data, size) != TEXT_UTF8 ||
           memchr(head.data, '\n', (size_t)(zero - (const uint8_t *)head.data));
}

struct text_lines text_lines_of(FILE *file)
{
    uint8_t head[SNIFFED_BYTES];
    const size_t size = fread(head, 1, sizeof head, file);

    rewind(file);
    return (struct text_lines){.file = file, .encoding = encoding_of(head, size)};
}

/* A byte of UTF-8, two of UTF-16, or EOF. */
static int next_unit(const struct text_lines *lines)
{
    const int first = getc_unlocked(lines->file);

    if (lines->encoding == TEXT_UTF8 || first == EOF)
        return first;
    const int second = getc_unlocked(lines->file);
    if (second == EOF)
        return EOF;
    return lines->encoding == TEXT_UTF16_LE ? second << 8 | first : first << 8 | second;
}

static void append_character(struct text_lines *lines, int character)
{
    static const int leads[] = {0, 0xc0, 0xe0, 0xf0};
    const int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

    array_push(&lines->line, (char)(leads[more] | character >> 6 * more));
    for (int i = more - 1; i >= 0; i--)
        array_push(&lines->line, (char)(0x80 | (character >> 6 * i & 0x3f)));
}

static bool is_surrogate(int unit, int kind)
{
    return unit >> SURROGATE_BITS == kind >> SURROGATE_BITS;
}

/* Half of a pair is dropped if it is the first, and becomes bytes that are not UTF-8 otherwise. */
static void append_utf16(struct text_lines *lines, int previous, int unit)
{
    if (is_surrogate(previous, HIGH_SURROGATE) && is_surrogate(unit, LOW_SURROGATE))
        append_character(lines, 0x10000 + ((previous - HIGH_SURROGATE) << SURROGATE_BITS) + unit -
                                    LOW_SURROGATE);
    else if (!is_surrogate(unit, HIGH_SURROGATE))
        append_character(lines, unit);
}

/* Any line can have one, in files that were joined. */
static void drop_mark(struct text_lines *lines)
{
    const size_t size = strlen(utf8_mark);

    if (lines->line.count >= size && memcmp(lines->line.items, utf8_mark, size) == 0) {
        lines->line.count -= size;
        memmove(lines->line.items, lines->line.items + size, lines->line.count);
    }
}

bool text_lines_next(struct text_lines *lines)
{
    int unit = next_unit(lines), previous = 0;

    if (lines->is_after_cr && unit == '\n')
        unit = next_unit(lines);
    if (unit == EOF)
        return false;
    lines->line.count = 0;
    array_reserve(&lines->line, 1);
    while (unit != EOF && unit != '\n' && unit != '\r' && lines->line.count <= MAX_LINE_BYTES) {
        if (lines->encoding == TEXT_UTF8)
            array_push(&lines->line, (char)unit);
        else
            append_utf16(lines, previous, unit);
        previous = unit;
        unit = next_unit(lines);
    }
    if (lines->line.count <= MAX_LINE_BYTES)
        drop_mark(lines);
    lines->is_after_cr = unit == '\r';
    lines->number++;
    return true;
}
