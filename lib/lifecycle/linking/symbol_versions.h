/* Lets the library export a name only where libc has it too. An indirect function could choose as
 * well, but the loader complains when another library binds to one before ours is relocated. */
#ifndef LIFECYCLE_SYMBOL_VERSIONS_H
#define LIFECYCLE_SYMBOL_VERSIONS_H

#include <stdbool.h>

/* Of the library's symbols with a hidden version, makes the wanted ones the default, which dlsym
 * finds. Where the kernel refuses, they stay hidden. */
void symbol_versions_publish(bool (*is_wanted)(const char *name));

/* Keeps the loader from binding any more references to those symbols. */
void symbol_versions_withdraw(bool (*is_unwanted)(const char *name));

#endif
