/* The library's own file, and those that were installed beside it. */
#ifndef LINKING_OWN_FILES_H
#define LINKING_OWN_FILES_H

#include <limits.h>
#include <stdbool.h>

/* The absolute path, past any links. False if it is gone, or if a seccomp filter forbids asking. */
bool own_files_resolve(const char *path, char resolved[static PATH_MAX]);

/* The path of `name` in the folder of `neighbour`. False if that names no folder. */
bool own_files_beside(const char *neighbour, const char *name, char path[static PATH_MAX]);

/* The same beside the library itself, and not beside a link to it, as far as that can be known. */
bool own_files_beside_library(const char *library, const char *name, char path[static PATH_MAX]);

#endif
