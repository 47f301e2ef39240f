/* Maps a copy of a shared library that the loader knows nothing of. Its dependencies are not
 * loaded, its constructors do not run, it must not use thread-local variables, and it can call only
 * what its owner gives it. It stays for good. */
#ifndef LIFECYCLE_PRIVATE_LIBRARY_H
#define LIFECYCLE_PRIVATE_LIBRARY_H

#include <link.h>
#include <stdbool.h>

struct private_library {
    uintptr_t bias;
    const ElfW(Dyn) * dynamic;
};

/* `import` gives what a name that the library does not define is to stand for. Returns false, with
 * nothing left mapped, if the file is missing or needs more than this can do. */
bool private_library_load(struct private_library *library, const char *path,
                          void *(*import)(const char *name));

/* What the library exports under that name, or NULL. */
void *private_library_find(const struct private_library *library, const char *name);

#endif
