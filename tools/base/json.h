/* Writes JSON as it goes, so that output of any size takes no memory. Any bytes make a valid
 * string, which is also safe on a terminal and inside an HTML <script>.
 * `key` is the member's name inside an object, and NULL anywhere else. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <stdbool.h>
#include <stdio.h>

struct json_writer {
    FILE *out;
    int broken_depth; /* values nested this deep or less get a line each; 0 for one line in all */
    int depth;
    bool needs_comma;
};

/* `bracket` is '{' or '[' to open, and '}' or ']' to close. */
void json_open(struct json_writer *json, const char *key, char bracket);
void json_close(struct json_writer *json, char bracket);

void json_put_text(struct json_writer *json, const char *key, const char *text);
void json_put_number(struct json_writer *json, const char *key, double number);
void json_put_bool(struct json_writer *json, const char *key, bool truth);

#endif
