/* Loads a copy of libunwind that is ours alone. dlopen cannot: the loader knows each name once, so
 * a program that brings its own libunwind or liblzma would be given the system's, and one that uses
 * the system's would share its locks with our handler. dlmopen maps a second libc, 1.9 MB more for
 * RLIMIT_MEMLOCK, and adds half to the time of a short process. Versions 1.3 to 1.8 are known to
 * do without constructors and thread-local variables for us. */
#ifndef LIFECYCLE_LIBUNWIND_LOADER_H
#define LIFECYCLE_LIBUNWIND_LOADER_H

#include <stdbool.h>

/* Looks where the build found it, and beside these two libraries. */
bool libunwind_load(const char *sampler, const char *libc);

#endif
