/* A program that is linked with musl fails to start if LD_PRELOAD names this library, so it is
 * started without. Signal-safe, also in a vfork child, and errno is left alone. */
#ifndef LIFECYCLE_MUSL_H
#define LIFECYCLE_MUSL_H

#include <alloca.h>
#include <fcntl.h>

#include "lifecycle/environment.h"

/* As execveat takes it. */
struct executable {
    int folder;
    const char *path; /* if empty, `folder` is the file itself */
    bool is_on_path;  /* a bare name is looked for, as execvp would */
};

bool musl_would_run(struct executable executable);

/* The variables to start that executable with. They last until the caller returns. */
#define VARIABLES_FOR(variables, ...)                                                              \
    (environment_preloads_us(variables) && musl_would_run((struct executable){__VA_ARGS__})        \
         ? environment_without_us(variables, alloca(environment_copy_size(variables)))             \
         : (variables))

#endif
