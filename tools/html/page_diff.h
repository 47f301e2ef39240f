/* A comparison, for the page: its two sides' samples, and every verdict that `diff` reaches, so
 * that the page need reach none. page/changes.js describes what is written. */
#ifndef HTML_PAGE_DIFF_H
#define HTML_PAGE_DIFF_H

#include "compare/comparison.h"
#include "html/page_lanes.h"

/* Writes the members "lanes" and "diff". */
void page_diff_put(struct json_writer *json, struct lane_tables *tables, const struct diff *diff,
                   enum quantity first);

#endif
