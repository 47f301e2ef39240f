/* Changes which functions a loaded library calls, for that library alone. RTLD_DEEPBIND cannot do
 * this: it offers only libc's, and sanitizers end a program that asks for it. */
#ifndef RUNTIME_IMPORTS_H
#define RUNTIME_IMPORTS_H

#include <stdbool.h>

/* The library is the one that holds `function`. Calls to its own functions go straight to them.
 * For any other, `stand_in` gives the new function, or NULL to keep the old. Returns false if
 * nothing could be changed. */
bool imports_replace(void *function, void *(*stand_in)(const char *name));

#endif
