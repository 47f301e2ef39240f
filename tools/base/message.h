/* Everything that goes to stderr, and the reader's one error convention: the function that finds a
 * problem complains, naming the thing, the cause and the way out, and returns false. Its callers
 * pass the false on and add nothing. */
#ifndef BASE_MESSAGE_H
#define BASE_MESSAGE_H

#include <stdbool.h>

/* Prints "sampler: " and one line, made safe for a terminal. Returns false. */
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Once the program has run for a second, shows on a terminal what it is busy with. Cheap enough to
 * call for each chunk or each compilation unit. */
void progress_show(const char *verb, const char *object, double fraction);
void progress_say(const char *verb, const char *object); /* for work that has no known end */
void progress_clear(void);

#endif
