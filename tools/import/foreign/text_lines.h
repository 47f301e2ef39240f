/* Reads a text file as people save it: UTF-8, or UTF-16 with a byte order mark, and with LF, CRLF
 * or CR at the ends of its lines. */
#ifndef IMPORT_TEXT_LINES_H
#define IMPORT_TEXT_LINES_H

#include <iconv.h>
#include <stdio.h>

#include "base/memory.h"
#include "import/import.h"

enum { MAX_LINE_BYTES = 1 << 26 };

struct text_lines {
    FILE *file;
    iconv_t from_utf16; /* or NULL */
    char converted[4096];
    size_t next, end; /* in `converted` */
    bool is_after_cr;

    /* The line in hand, in UTF-8, without its end and with no terminator. It stops short when it
     * has passed MAX_LINE_BYTES. */
    ARRAY(char) line;
    size_t number; /* from 1 */
};

/* Whether the start of a file looks like text. */
bool text_lines_recognises(struct bytes head);

/* The start of a file in UTF-8, with LF at the ends of its lines. The caller frees it. */
char *text_lines_decode(struct bytes head);

/* The file must be at its start. */
struct text_lines text_lines_of(FILE *file);
void text_lines_free(struct text_lines *lines);

/* Returns false at the end of the file, or at an error. */
bool text_lines_next(struct text_lines *lines);

/* The same, showing now and then how much of the source has been read. */
bool text_lines_next_of(struct text_lines *lines, const struct source *source);

#endif
