/* The page of `sampler html` and `sampler diff --html`: the markup, scripts and styles here, and
 * the data that they show, as one HTML file. The caller checks `out` for errors. */
#ifndef HTML_PAGE_H
#define HTML_PAGE_H

#include <stdio.h>

#include "html/page_data.h"

void write_page(FILE *out, const struct page *page);

#endif
