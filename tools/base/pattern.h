/* The reader's own regular expressions, for names and paths. */
#ifndef BASE_PATTERN_H
#define BASE_PATTERN_H

#include <regex.h>
#include <stdbool.h>

/* Compiles an extended expression that matches bytes, whatever the user's locale. In a UTF-8 one,
 * regexec would decode each text first, which takes several times as long as the match. */
bool pattern_compile(regex_t *compiled, const char *pattern, int flags);

#endif
