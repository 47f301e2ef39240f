/* Commands and their options are tables. A command is a file here and a row in command.c; --help
 * comes from the same tables as the parser. */
#ifndef COMMANDS_COMMAND_H
#define COMMANDS_COMMAND_H

#include <stdbool.h>

#include "base/memory.h"

enum status { STATUS_DONE, STATUS_FAILED, STATUS_WRONG_USAGE, STATUS_TRIPPED };

/* A list of them ends with one that has no name. */
struct option {
    const char *name;  /* without the dashes */
    char letter;       /* or 0 */
    const char *value; /* what it takes, such as "FILE"; NULL if nothing */
    const char *help;
};

/* The filters, and where to look for names. */
extern const struct option reading_options[];

struct given_option {
    const struct option *option;
    const char *value; /* "" if it takes none */
};

struct arguments {
    ARRAY(struct given_option) options;
    text_array operands; /* items[count] is NULL, as execvp needs */
};

enum { MOST_SHARED = 3 };

struct command {
    const char *name;
    const char *operands; /* for the usage line */
    const char *summary;
    const struct option *options;
    const struct option *shared_options[MOST_SHARED]; /* that another command has too; or NULL */
    bool reads_profiles;                              /* and so takes reading_options too */
    bool runs_a_command;                           /* and so its first operand ends its options */
    int (*run)(const struct arguments *arguments); /* gives the exit status */
};

extern const struct command record_command, dump_command, report_command, samples_command,
    annotate_command, diff_command, compare_command, html_command, export_command, pack_command;

/* All of them, then NULL. */
extern const struct command *const commands[];

/* Complains and gives NULL if there is none of that name. */
const struct command *command_find(const char *name);

/* Counts through all the options that a command takes, but for --help. NULL after the last. */
const struct option *command_option(const struct command *command, size_t index);

#endif
