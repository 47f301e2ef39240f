/* Looks at the program that a command would run. */
#ifndef LAUNCH_PROGRAM_H
#define LAUNCH_PROGRAM_H

#include <limits.h>
#include <stdbool.h>

struct program {
    char path[PATH_MAX];        /* empty if the command is not found */
    char interpreter[PATH_MAX]; /* a script's, looking through `env`; else empty */
};

struct program program_find(const char *command);

/* Why the loader will not preload into it, in words that follow its name, or NULL. */
const char *program_obstacle(const char *path);

/* Such a program does not just ignore LD_PRELOAD: it fails to start if the library is there. */
bool program_uses_musl(const char *path);

#endif
