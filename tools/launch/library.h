/* Finds the library that belongs to this tool, in the build folder or where it was installed. */
#ifndef LAUNCH_LIBRARY_H
#define LAUNCH_LIBRARY_H

#include <stdbool.h>

/* Puts it in LD_PRELOAD, before whatever is there. */
bool library_preload(void);

/* The path of a file that lies beside it, which the caller frees, or NULL if there is none. */
char *library_neighbour(const char *name);

#endif
