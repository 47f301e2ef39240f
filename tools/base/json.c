#include "base/json.h"

#include <math.h>

#include "base/text.h"

static void put_string(FILE *out, const char *text)
{
    uint32_t previous = 0;

    fputc_unlocked('"', out);
    while (*text) {
        const char *start = text;
        const uint32_t character = text_next(&text);
        const bool starts_markup = previous == '<' && (character == '/' || character == '!');

        if (character == '"' || character == '\\')
            fprintf(out, "\\%c", (char)character);
        else if (character_is_control(character) || character == REPLACEMENT_CHARACTER ||
                 starts_markup)
            fprintf(out, "\\u%04x", character);
        else
            fwrite_unlocked(start, 1, (size_t)(text - start), out);
        previous = character;
    }
    fputc_unlocked('"', out);
}

static void begin_value(struct json_writer *json, const char *key)
{
    const char *space = json->broken_depth > 0 ? " " : "";

    if (json->needs_comma)
        fputc_unlocked(',', json->out);
    if (json->depth > 0 && json->depth <= json->broken_depth)
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
    else if (json->needs_comma)
        fputs(space, json->out);
    if (key) {
        put_string(json->out, key);
        fprintf(json->out, ":%s", space);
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
        fprintf(json->out, "%lld", (long long)number);
    else
        fprintf(json->out, "%.15g", round(number * 1e6) / 1e6);
}

void json_put_bool(struct json_writer *json, const char *key, bool truth)
{
    begin_value(json, key);
    fputs(truth ? "true" : "false", json->out);
}
