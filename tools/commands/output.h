/* Where a page, a pack or an export goes. It never replaces a file that the command has read, and
 * is no more readable than the profiles are. */
#ifndef COMMANDS_OUTPUT_H
#define COMMANDS_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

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

/* The exit status, given what became of stdout. */
int output_finish(int status);

#endif
