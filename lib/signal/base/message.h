/* The library's few lines on stderr. Signal-safe. */
#ifndef BASE_MESSAGE_H
#define BASE_MESSAGE_H

#include <stdbool.h>

/* Notes which file stderr is. If the program later puts another there, nothing is written. */
void message_init(void);

/* Writes "sampler: ", the given strings and a newline. Control characters become '?'. Returns
 * whether stderr was still there. */
#define message(...) message_from((const char *const[]){__VA_ARGS__, NULL})
bool message_from(const char *const *parts);

bool message_reaches_terminal(void);

/* As strerror, but it knows PATH_PLANTED. */
const char *message_for_error(int error);

#endif
