/* The page's long lists of whole numbers, as text: a third of the size of JSON's, and quicker to
 * read. Each character holds five bits, lowest first, and a sixth that says more follow. */
#ifndef HTML_PAGE_NUMBERS_H
#define HTML_PAGE_NUMBERS_H

#include <stdint.h>

#include "base/json.h"
#include "base/memory.h"

typedef ARRAY(char) page_numbers;

void page_numbers_add(page_numbers *numbers, uint64_t value);

/* Writes the list as a string, and frees it. */
void page_numbers_put(struct json_writer *json, const char *key, page_numbers *numbers);

#endif
