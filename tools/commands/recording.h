/* What `record` and `compare` share: the settings, and the way from a command's words to its exec.
 */
#ifndef COMMANDS_RECORDING_H
#define COMMANDS_RECORDING_H

#include "commands/backend.h"

/* Each that has a value sets the variable of its name: --clock, SAMPLER_CLOCK. */
extern const struct option recording_options[];

/* Checks those options, and puts them in the environment. */
bool recording_export_settings(const struct arguments *arguments);

/* Becomes the command or, out of process, stands in for it to its end. Otherwise it complains and
 * gives the exit status. `words` has a NULL after its end. */
int recording_run(const text_array *words, struct backend backend);

#endif
