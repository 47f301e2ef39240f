/* Reads a text file as people save it: UTF-8 or UTF-16, with a byte order mark or without, and with
 * LF, CRLF or CR at the ends of its lines. */
#ifndef IMPORT_TEXT_LINES_H
#define IMPORT_TEXT_LINES_H

#include <stdio.h>

#include "base/memory.h"
#include "format/cursor.h"

enum { MAX_LINE_BYTES = 1 << 26 };

enum text_encoding { TEXT_UTF8, TEXT_UTF16_LE, TEXT_UTF16_BE };

/* The owner frees `line` with array_free. */
struct text_lines {
    FILE *file;
    enum text_encoding encoding;
    bool is_after_cr;

    /* The line in hand, in UTF-8, without its end and with no terminator. It stops short when it
     * has passed MAX_LINE_BYTES. */
    ARRAY(char) line;
    size_t number; /* from 1 */
};

/* Whether the start of a file looks like text. */
bool text_lines_recognises(struct bytes head);

/* The file must be at its start. */
struct text_lines text_lines_of(FILE *file);

/* Returns false at the end of the file, or at an error. */
bool text_lines_next(struct text_lines *lines);

#endif
