/* Finds the library that belongs to this tool, in the build folder or where it was installed. */
#ifndef LAUNCH_LIBRARY_H
#define LAUNCH_LIBRARY_H

#include <stdbool.h>

/* Puts it in LD_PRELOAD, with the wrappers that the settings ask for, before whatever is there. */
bool library_preload(void);

/* To be freed by the caller; or NULL. */
char *library_path(void);

#endif
