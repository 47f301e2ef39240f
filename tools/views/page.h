/* The page of `sampler html` and `sampler diff --html`: the files in page/, and the data that they
 * show, as one HTML file. The caller checks `out` for errors. */
#ifndef VIEWS_PAGE_H
#define VIEWS_PAGE_H

#include <stdio.h>

#include "views/diff.h"

/* Either a profile or a diff. */
struct page {
    const struct profile *profile; /* with KEEP_SAMPLES */
    const text_array *folders;     /* as for source_file_read; NULL to leave its source out */
    const struct diff *diff;
};

void write_page(FILE *out, const struct page *page);

#endif
