/* Text from profiles and binaries may be any bytes. It is kept as it came and made safe here, on
 * the way out. Also the wording of figures, and the search for what a typing mistake meant. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ANY_WIDTH = INT_MAX, REPLACEMENT_CHARACTER = 0xfffd };

/* Takes one character off UTF-8 text. A byte that is not UTF-8 gives REPLACEMENT_CHARACTER. */
uint32_t text_next(const char **text);

/* Whether the byte is printable ASCII, of which a run can be written without decoding. */
static inline bool byte_is_plain(char byte)
{
    return byte >= ' ' && byte <= '~';
}

/* Whether a terminal might act on the character, rather than show it. */
bool character_is_control(uint32_t character);

/* Whether the user's locale, once set, is one of UTF-8. */
bool text_is_unicode(void);

/* Prints text with '?' for what is not safe or not in the locale. If it is wider than `columns`,
 * its middle is left out. Returns the columns used. */
int text_print(FILE *out, const char *text, int columns);
int text_width(const char *text);

static inline bool text_starts_with(const char *text, const char *start)
{
    return !*start || (*text == *start && strncmp(text, start, strlen(start)) == 0);
}

bool text_ends_with(const char *text, const char *end);

/* The last part of a path. */
const char *text_base_name(const char *path);

/* A few words, returned by value so that they can be used as arguments: in_digits(n).text. */
struct phrase {
    char text[160];
};

struct phrase phrase_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
struct phrase in_digits(double count);                        /* "9,970" */
struct phrase counted(double count, const char *thing);       /* "1 thread", "2 processes" */
struct phrase in_hexadecimal(const void *bytes, size_t size); /* of the first 64 */
struct phrase in_time_units(double ns);                       /* "250 us", "1.02 ms", "10.0 s" */

/* Finds the nearest to `typed` among the candidates that it is shown. They must outlast it. */
struct guess {
    const char *typed;
    const char *best; /* NULL while none is near enough */
    size_t distance;
};

void guess_consider(struct guess *guess, const char *candidate);

/* "; did you mean PREFIXbest?", or nothing. */
struct phrase guess_phrase(const struct guess *guess, const char *prefix);

#endif
