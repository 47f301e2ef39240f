/* Parses a command's arguments by its table of options. */
#ifndef COMMANDS_OPTIONS_H
#define COMMANDS_OPTIONS_H

#include "commands/command.h"

/* Takes "--name VALUE", "--name=VALUE", "-n VALUE" and "-nVALUE" among the operands, up to "--".
 * Every command has --help, and takes some of perf's and pprof's spellings: see habits.h. `words`
 * ends with NULL. */
bool arguments_parse(struct arguments *arguments, const struct command *command, char **words);
void arguments_free(struct arguments *arguments);

/* Such a value, "[=BYTES]" in the table, is only ever given after "=". */
static inline bool option_may_lack_value(const struct option *option)
{
    return !option->value || option->value[0] == '[';
}

/* The last value given, "" for an option that takes none, or NULL if it was not given. */
const char *option_value(const struct arguments *arguments, const char *name);

/* Every value given, in an array that the caller frees. */
text_array option_values(const struct arguments *arguments, const char *name);

/* Reads a percentage, "2.5" or "2.5%". Leaves `percent` alone if the option was not given. */
bool option_percent_up_to(const struct arguments *arguments, const char *name, double most,
                          double *percent);

static inline bool option_percent(const struct arguments *arguments, const char *name,
                                  double *percent)
{
    return option_percent_up_to(arguments, name, 100, percent);
}

/* The same for a whole number from 1. */
bool option_count(const struct arguments *arguments, const char *name, int most, int *count);

#endif
