/* Where a page goes, for `html` and `diff --html`. */
#ifndef COMMANDS_PAGE_OUTPUT_H
#define COMMANDS_PAGE_OUTPUT_H

#include "views/page.h"

/* Writes to `path`, as output.h takes it. But with no path and a terminal on stdout, it writes a
 * file in the working folder, named after the profile, and says so. */
bool output_page(const char *path, const struct page *page);

#endif
