#include "import/foreign/text_lines.h"

#include <string.h>
#include <sys/param.h>

#include "base/message.h"
#include "base/text.h"

enum { SNIFFED_BYTES = 256, LINES_BETWEEN_PROGRESS = 1024 };

static const char utf8_mark[] = "\xef\xbb\xbf";

static bool has_utf16_mark(struct bytes head)
{
    return head.size >= 2 &&
           (memcmp(head.data, "\xff\xfe", 2) == 0 || memcmp(head.data, "\xfe\xff", 2) == 0);
}

bool text_lines_recognises(struct bytes head)
{
    const size_t size = MIN(head.size, SNIFFED_BYTES);
    const uint8_t *zero = memchr(head.data, 0, size);

    /* A stray zero after a whole line spoils only its own. */
    return !zero || has_utf16_mark(head) ||
           memchr(head.data, '\n', (size_t)(zero - (const uint8_t *)head.data));
}

struct text_lines text_lines_of(FILE *file)
{
    char mark[2];
    const struct bytes head = {mark, fread(mark, 1, sizeof mark, file)};

    rewind(file);
    return (struct text_lines){
        .file = file, .from_utf16 = has_utf16_mark(head) ? iconv_open("UTF-8", "UTF-16") : NULL};
}

void text_lines_free(struct text_lines *lines)
{
    if (lines->from_utf16)
        iconv_close(lines->from_utf16);
    array_free(&lines->line);
}

/* Returns false at the end of the file. Half of a surrogate pair becomes a question mark. */
static bool convert_more(struct text_lines *lines)
{
    char units[sizeof lines->converted / 2], *in = units, *out = lines->converted;
    size_t left = fread(units, 1, sizeof units, lines->file), room = sizeof lines->converted;

    if (iconv(lines->from_utf16, &in, &left, &out, &room) == (size_t)-1 && in == units)
        *out++ = '?', left -= MIN(left, 2);
    lines->next = 0;
    lines->end = (size_t)(out - lines->converted);
    return (in > units || lines->end > 0) && fseeko(lines->file, -(off_t)left, SEEK_CUR) == 0;
}

static int next_byte(struct text_lines *lines)
{
    if (!lines->from_utf16)
        return getc_unlocked(lines->file);
    while (lines->next == lines->end) {
        if (!convert_more(lines))
            return EOF;
    }
    return (unsigned char)lines->converted[lines->next++];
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
    int byte = next_byte(lines);

    if (lines->is_after_cr && byte == '\n')
        byte = next_byte(lines);
    if (byte == EOF)
        return false;
    lines->line.count = 0;
    array_reserve(&lines->line, 1);
    while (byte != EOF && byte != '\n' && byte != '\r' && lines->line.count <= MAX_LINE_BYTES) {
        array_push(&lines->line, (char)byte);
        byte = next_byte(lines);
    }
    if (lines->line.count <= MAX_LINE_BYTES)
        drop_mark(lines);
    lines->is_after_cr = byte == '\r';
    lines->number++;
    return true;
}

bool text_lines_next_of(struct text_lines *lines, const struct source *source)
{
    if ((lines->number + 1) % LINES_BETWEEN_PROGRESS == 0)
        progress_show("reading", text_base_name(source->name),
                      (double)ftello(source->file) / (double)source->size);
    return text_lines_next(lines);
}

char *text_lines_decode(struct bytes head)
{
    char *text = allocate(2 * head.size + 2, 1), *end = text;
    FILE *file = fmemopen((void *)head.data, head.size, "rb");

    if (!file)
        return text;
    struct text_lines lines = text_lines_of(file);
    while (text_lines_next(&lines)) {
        end = mempcpy(end, lines.line.items, lines.line.count);
        *end++ = '\n';
    }
    text_lines_free(&lines);
    fclose(file);
    return text;
}
