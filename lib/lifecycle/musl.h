/* A program that is linked with musl fails to start if LD_PRELOAD names this library, so it is
 * started without. Signal-safe, also in a vfork child, and errno is left alone. */
#ifndef LIFECYCLE_MUSL_H
#define LIFECYCLE_MUSL_H

#include <fcntl.h>
#include <stdbool.h>

/* As execveat takes it. */
struct executable {
    int folder;
    const char *path; /* if empty, `folder` is the file itself */
    bool is_on_path;  /* a bare name is looked for, as execvp would */
};

bool musl_would_run(struct executable executable);

#endif
