/* The code that a page shows: a tree of stacks with inlined frames spelt out, their lines,
 * functions and source. It holds only what is asked for, so nothing that a filter dropped is in the
 * page. page/data.js describes what it writes. */
#ifndef HTML_PAGE_CODE_H
#define HTML_PAGE_CODE_H

#include "base/json.h"
#include "model/profile.h"

struct page_code;

/* A diff knows functions by name alone. Each side has files of its own, since lines move. */
struct page_code *page_code_new(bool is_diff);
void page_code_free(struct page_code *code);

/* The page's id for one of a profile's stacks. Profiles must take turns, and outlast `code`. */
uint32_t page_code_stack(struct page_code *code, const struct profile *profile, uint32_t stack);

/* The id of a function that is in one of the stacks asked for, or else 0. */
uint32_t page_code_function(struct page_code *code, const struct function *function);

/* Writes the members "stacks", "sites", "functions" and "binaries". */
void page_code_put(const struct page_code *code, struct json_writer *json);

/* Then the member "files". With `folders`, each has the text of the lines that were sampled, and
 * says if it has been changed since its profile was taken. The files that text is taken from go to
 * stderr. */
void page_code_put_files(struct page_code *code, struct json_writer *json,
                         const text_array *folders);

#endif
