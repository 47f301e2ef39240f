/* Builds strings without stdio, which is not signal-safe. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "format/sink.h"

#define TEXT_IN(array) sink_over(array, sizeof(array))

void text_add(struct sink *text, const char *more);
void text_add_number(struct sink *text, uint64_t number, unsigned base, unsigned min_digits);

/* In quotes if a shell would need them. */
void text_add_shell_word(struct sink *text, const char *word);

/* As 20240131T235959Z. */
void text_add_time(struct sink *text, uint64_t seconds_since_epoch);

/* Terminates the text, cutting it short if need be; `failed` then says so. */
const char *text_finish(struct sink *text);

/* Reads digits, in base 10 or 16, and moves *text past them. */
uint64_t text_read_number(const char **text, unsigned base);

/* Whether a path is that of the Java agent, or of a library of wrappers. */
bool text_names_our_library(const char *path);

#endif
