/* Changes which functions a loaded library calls, for that library alone. RTLD_DEEPBIND cannot do
 * this: it offers only libc's, and sanitizers end a program that asks for it. */
#ifndef RUNTIME_IMPORTS_H
#define RUNTIME_IMPORTS_H

#include <link.h>
#include <stdbool.h>

/* `stand_in` gives the new function for a name, or NULL to keep the old. Returns false, having
 * changed nothing, if the library's tables cannot be written. */
bool imports_replace(const struct link_map *library, void *(*stand_in)(const char *name));

#endif
