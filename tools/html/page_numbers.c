#include "html/page_numbers.h"

/* The characters run from '?' to '~', and so leave out the one that could start a tag. */
enum { FIRST_CHARACTER = '?', BASE = 32 };

void page_numbers_add(page_numbers *numbers, uint64_t value)
{
    for (; value >= BASE; value /= BASE)
        array_push(numbers, (char)(FIRST_CHARACTER + BASE + value % BASE));
    array_push(numbers, (char)(FIRST_CHARACTER + value));
}

void page_numbers_put(struct json_writer *json, const char *key, page_numbers *numbers)
{
    array_push(numbers, '\0');
    json_put_text(json, key, numbers->items);
    array_free(numbers);
}
