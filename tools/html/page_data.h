/* What a page shows, as JSON that is safe inside <script>. page/data.js describes each member. */
#ifndef HTML_PAGE_DATA_H
#define HTML_PAGE_DATA_H

#include <stdio.h>

#include "compare/comparison.h"

/* Either a profile or a diff. */
struct page {
    const struct profile *profile; /* with KEEP_SAMPLES */
    const struct diff *diff;
    enum quantity quantity;    /* what the diff opens with */
    const text_array *folders; /* as for source_file_read; NULL to leave source text out */
};

void write_page_data(FILE *out, const struct page *page);

#endif
