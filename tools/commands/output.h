/* Where a command's result goes. A `path` of NULL or "-" is stdout. */
#ifndef COMMANDS_OUTPUT_H
#define COMMANDS_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

bool output_is_stdout(const char *path);

/* Complains and gives NULL if it cannot. */
FILE *output_open(const char *path);

/* Complains if anything could not be written. stdout stays open, and main checks it. */
bool output_close(FILE *out, const char *path);

/* The exit status, given what became of stdout. */
int output_finish(int status);

#endif
