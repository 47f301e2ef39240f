#include "base/json.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

static bool needs_no_care(char byte)
{
    return byte_is_plain(byte) && byte != '"' && byte != '\\' && byte != '<';
}

static void put_escape(FILE *out, uint32_t character)
{
    if (character == '"' || character == '\\') {
        fputc_unlocked('\\', out);
        fputc_unlocked((int)character, out);
    } else {
        fprintf(out, "\\u%04x", character);
    }
}

static void put_string(FILE *out, const char *text)
{
    const char *const first = text, *unwritten = text;

    fputc_unlocked('"', out);
    while (*text) {
        const char *start = text;
        const uint32_t character = text_next(&text);
        const bool starts_markup =
            (character == '/' || character == '!') && start > first && start[-1] == '<';

        if (character == '"' || character == '\\' || character_is_control(character) ||
            character == REPLACEMENT_CHARACTER || starts_markup) {
            fwrite_unlocked(unwritten, 1, (size_t)(start - unwritten), out);
            put_escape(out, character);
            unwritten = text;
        }
        while (character != '<' && needs_no_care(*text))
            text++;
    }
    fwrite_unlocked(unwritten, 1, (size_t)(text - unwritten), out);
    fputc_unlocked('"', out);
}

/* A large file is mostly these, and fprintf takes several times as long over each. */
static void put_integer(FILE *out, long long number)
{
    char digits[sizeof "-9223372036854775807"], *start = digits + sizeof digits;

    for (long long rest = llabs(number); rest > 0 || start == digits + sizeof digits; rest /= 10)
        *--start = (char)('0' + rest % 10);
    if (number < 0)
        *--start = '-';
    while (start < digits + sizeof digits)
        fputc_unlocked(*start++, out);
}

static void begin_value(struct json_writer *json, const char *key)
{
    const bool has_spaces = json->broken_depth > 0;

    if (json->needs_comma)
        fputc_unlocked(',', json->out);
    if (json->depth > 0 && json->depth <= json->broken_depth)
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
    else if (json->needs_comma && has_spaces)
        fputc_unlocked(' ', json->out);
    if (key) {
        put_string(json->out, key);
        fputc_unlocked(':', json->out);
        if (has_spaces)
            fputc_unlocked(' ', json->out);
    }
    json->needs_comma = true;
}

void json_open(struct json_writer *json, const char *key, char bracket)
{
    begin_value(json, key);
    fputc_unlocked(bracket, json->out);
    json->depth++;
    json->needs_comma = false;
}

void json_close(struct json_writer *json, char bracket)
{
    if (json->depth-- <= json->broken_depth && json->needs_comma)
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
    fputc_unlocked(bracket, json->out);
    if (json->depth == 0)
        fputc_unlocked('\n', json->out);
    json->needs_comma = true;
}

void json_put_text(struct json_writer *json, const char *key, const char *text)
{
    begin_value(json, key);
    put_string(json->out, text);
}

void json_put_number(struct json_writer *json, const char *key, double number)
{
    begin_value(json, key);
    if (!isfinite(number))
        fputs("null", json->out);
    else if (number == floor(number) && fabs(number) < 9e18)
        put_integer(json->out, (long long)number);
    else
        fprintf(json->out, "%.15g", round(number * 1e6) / 1e6);
}

void json_put_bool(struct json_writer *json, const char *key, bool truth)
{
    begin_value(json, key);
    fputs(truth ? "true" : "false", json->out);
}
