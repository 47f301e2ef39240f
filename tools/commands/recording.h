/* What `record` and `compare` share: the settings, and the way from a command's words to its exec.
 */
#ifndef COMMANDS_RECORDING_H
#define COMMANDS_RECORDING_H

#include "commands/command.h"

/* Each sets the variable of its name: --clock, SAMPLER_CLOCK. */
extern const struct option recording_options[];

/* Checks those options, and puts them in the environment. */
bool recording_export_settings(const struct arguments *arguments);

/* Says so if the command's program cannot be sampled. */
void recording_check_program(const char *command);

/* Becomes the command, or complains and gives the exit status. `words` has a NULL after its end. */
int recording_exec(const text_array *words);

#endif
