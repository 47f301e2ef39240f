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

/* What the kernel will load: the program, or a script's interpreter. */
static inline const char *program_binary(const struct program *program)
{
    return program->interpreter[0] ? program->interpreter : program->path;
}

/* Why the loader will not preload into it, in words that follow its name, or NULL. */
const char *program_obstacle(const char *path);

/* Whether that is for want of glibc's loader, which is no obstacle out of process. */
bool program_lacks_our_loader(const char *path);

/* Such a program does not just ignore LD_PRELOAD: it fails to start if the library is there. */
bool program_uses_musl(const char *path);

#endif
