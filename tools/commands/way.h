/* Chooses how to record: by preloading the library, or from outside. */
#ifndef COMMANDS_WAY_H
#define COMMANDS_WAY_H

#include "commands/command.h"
#include "outside/outside.h"

struct way {
    bool is_outside;
    uint64_t duration_ns; /* or 0 */
};

/* These complain of what will not work, and give an enum status. The settings must have been
 * exported. */
int way_for_command(struct way *way, const struct arguments *arguments, const char *command);
int way_for_process(struct way *way, const struct arguments *arguments);

/* With the settings that the environment has now. */
struct outside_request way_request(struct way way);

#endif
