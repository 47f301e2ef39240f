/* --help, from the tables of commands and options. */
#ifndef COMMANDS_HELP_H
#define COMMANDS_HELP_H

#include <stdio.h>

#include "commands/command.h"

void print_general_help(FILE *out);
void print_command_help(const struct command *command);

#endif
