#include "base/text.h"

#include <ctype.h>
#include <langinfo.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

enum { GUESS_MAX_BYTES = 128, HEXADECIMAL_MAX_BYTES = 64 };

uint32_t text_next(const char **text)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;

    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return REPLACEMENT_CHARACTER;

    const int more = bytes[0] < 0xe0 ? 1 : bytes[0] < 0xf0 ? 2 : 3;
    uint32_t character = bytes[0] & (0x3fU >> more);
    for (int i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return REPLACEMENT_CHARACTER;
        character = character << 6 | (bytes[i] & 0x3fU);
    }
    if (character < least[more] || character > 0x10ffff || (character & ~0x7ffU) == 0xd800)
        return REPLACEMENT_CHARACTER;
    *text += more;
    return character;
}

bool character_is_control(uint32_t character)
{
    const bool breaks_or_reorders = (character >= 0x2028 && character <= 0x202e) ||
                                    (character >= 0x2066 && character <= 0x2069);

    return character < 0x20 || (character >= 0x7f && character < 0xa0) || breaks_or_reorders;
}

bool text_is_unicode(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

/* Takes one character off `text`, prints it unless `out` is NULL, and returns its width. */
static int print_next(FILE *out, const char **text)
{
    const char *start = *text;
    const uint32_t character = text_next(text);
    const bool is_safe = !character_is_control(character) && character != REPLACEMENT_CHARACTER &&
                         (character < 0x80 || text_is_unicode());
    const int width = !is_safe ? -1 : character < 0x80 ? 1 : wcwidth((wchar_t)character);

    if (out && width < 0)
        fputc_unlocked('?', out);
    for (; out && width >= 0 && start < *text; start++)
        fputc_unlocked(*start, out);
    return width < 0 ? 1 : width;
}

int text_width(const char *text)
{
    int width = 0;

    while (*text)
        width += print_next(NULL, &text);
    return width;
}

int text_print(FILE *out, const char *text, int columns)
{
    int left = columns == ANY_WIDTH ? 0 : text_width(text), used = 0;

    if (left > columns) {
        const char *dots = text_is_unicode() ? "…" : "..";
        while (used + 1 < columns / 2)
            used += print_next(out, &text);
        left -= used;
        used += text_print(out, dots, ANY_WIDTH);
        while (*text && used + left > columns)
            left -= print_next(NULL, &text);
    }
    while (*text)
        used += print_next(out, &text);
    return used;
}

bool text_ends_with(const char *text, const char *end)
{
    const size_t length = strlen(text), end_length = strlen(end);

    return length >= end_length && strcmp(text + length - end_length, end) == 0;
}

const char *text_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

struct phrase phrase_of(const char *format, ...)
{
    struct phrase phrase;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

struct phrase in_digits(double count)
{
    count = round(count);
    if (!(count >= 1000 && count < 1e18))
        return phrase_of("%g", count);
    return phrase_of("%s,%03.0f", in_digits(floor(count / 1000)).text, fmod(count, 1000));
}

struct phrase counted(double count, const char *thing)
{
    const char *plural = round(count) == 1 ? "" : text_ends_with(thing, "s") ? "es" : "s";

    return phrase_of("%s %s%s", in_digits(count).text, thing, plural);
}

struct phrase in_hexadecimal(const void *bytes, size_t size)
{
    struct phrase phrase = {""};

    for (size_t i = 0; i < MIN(size, HEXADECIMAL_MAX_BYTES); i++)
        snprintf(phrase.text + 2 * i, 3, "%02x", ((const uint8_t *)bytes)[i]);
    return phrase;
}

struct phrase in_time_units(double ns)
{
    if (ns >= 999.5e9)
        return phrase_of("%s s", in_digits(ns / 1e9).text);
    if (ns >= 999.5e6)
        return phrase_of("%.*f s", ns < 9.995e9 ? 2 : ns < 99.95e9, ns / 1e9);
    return ns >= 999.5e3 ? phrase_of("%.3g ms", ns / 1e6) : phrase_of("%.3g us", ns / 1e3);
}

/* Insertions, deletions, changes and swaps of neighbours, whatever the case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][GUESS_MAX_BYTES + 1] = {0};

    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            const bool differ = tolower((uint8_t)a[i - 1]) != tolower((uint8_t)b[j - 1]);
            row[j] = MIN(above[j - 1] + differ, MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void guess_consider(struct guess *guess, const char *candidate)
{
    const size_t typed_length = strnlen(guess->typed, GUESS_MAX_BYTES);
    const size_t tolerance = 1 + typed_length / 3;
    size_t distance =
        edit_distance(guess->typed, typed_length, candidate, strnlen(candidate, GUESS_MAX_BYTES));

    if (distance > tolerance && (typed_length < 3 || !strcasestr(candidate, guess->typed)))
        return;
    if (!guess->best || distance < guess->distance) {
        guess->best = candidate;
        guess->distance = distance;
    }
}

struct phrase guess_phrase(const struct guess *guess, const char *prefix)
{
    if (!guess->best)
        return (struct phrase){""};
    return phrase_of("; did you mean %s%.*s?", prefix, GUESS_MAX_BYTES, guess->best);
}
