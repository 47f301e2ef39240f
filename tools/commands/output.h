/* Where a page, a pack or an export goes. It never replaces a file that the command has read, and
 * is no more readable than the profiles are. */
#ifndef COMMANDS_OUTPUT_H
#define COMMANDS_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

#include "base/memory.h"

struct output {
    const char *path; /* NULL or "-" is stdout */
    /* With a suffix, what would go to a terminal goes to a new file that is named after `source`.
     */
    const char *source, *suffix;
    bool is_pack; /* it holds its inputs whole, and so may take the place of a pack among them */
    bool (*write)(FILE *out, const void *subject); /* complains if it fails */
    const void *subject;
};

bool output_is_stdout(const char *path);

/* Complains if it fails. stdout stays open, for output_finish to check. */
bool output_write(const struct output *output);

/* Complains if a recording at `path`, which may be NULL, would take the place of a file that its
 * command names or has as stdin. An earlier profile is fair game, and is set aside. */
bool output_spares_command(const char *path, const char *program, const text_array *words);

/* The exit status, given what became of stdout. */
int output_finish(int status);

#endif
