/* Where a page goes, for `html` and `diff --html`. */
#ifndef COMMANDS_PAGE_OUTPUT_H
#define COMMANDS_PAGE_OUTPUT_H

#include "commands/command.h"
#include "html/page.h"

/* Writes to --output, as output.h takes it, with the source that --source and --no-source ask for.
 * With no path and a terminal on stdout, it writes a file in the working folder, named after the
 * profile, and says so. */
bool output_page(const struct arguments *arguments, struct page page);

#endif
