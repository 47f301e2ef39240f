/* Chooses how to record: by preloading the library, or out of process. */
#ifndef COMMANDS_BACKEND_H
#define COMMANDS_BACKEND_H

#include "attach/attach.h"
#include "commands/command.h"

struct backend {
    bool is_out_of_process;
    bool is_polled; /* out of process, with no perf events */
};

/* These complain of what will not work, and give an enum status. The settings must have been
 * exported. */
int backend_for_command(struct backend *backend, const struct arguments *arguments,
                        const char *command);
int backend_for_processes(struct backend *backend, const struct arguments *arguments,
                          const id_array *pids);

/* With the settings that the environment has now. */
struct attach_request backend_request(struct backend backend);

#endif
