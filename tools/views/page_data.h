/* What a page shows, as JSON that is safe inside <script>. page/data.js describes each member. */
#ifndef VIEWS_PAGE_DATA_H
#define VIEWS_PAGE_DATA_H

#include "views/page.h"

void write_page_data(FILE *out, const struct page *page);

#endif
