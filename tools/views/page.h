/* The page of `sampler html` and `sampler diff --html`: the files in page/, and the data that they
 * show, as one HTML file. The caller checks `out` for errors. */
#ifndef VIEWS_PAGE_H
#define VIEWS_PAGE_H

#include <stdio.h>

#include "views/page_data.h"

void write_page(FILE *out, const struct page *page);

#endif
