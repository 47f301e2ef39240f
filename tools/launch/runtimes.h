/* Turns on what a language runtime needs for its own functions to have names. */
#ifndef LAUNCH_RUNTIMES_H
#define LAUNCH_RUNTIMES_H

#include "base/memory.h"
#include "launch/program.h"

/* The words to run, ending in NULL, for a command that starts this program. They last until the
 * exec. */
const char *const *runtimes_prepare(const struct program *program, const text_array *command);

#endif
