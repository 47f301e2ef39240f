#include "signal/record/title.h"

#include <string.h>

static const char *live = "", *before = "";

void title_watch(const char *argument, const char *original)
{
    live = argument;
    before = original;
}

void title_replace(const char *title)
{
    for (char *letter = (char *)live; *letter; letter++)
        *letter = (char)(*title ? *title++ : '\0');
}

struct bytes title_now(void)
{
    static char title[128];
    const size_t size = strnlen(live, sizeof title);

    memcpy(title, live, size);
    /* dirname and strtok only cut the argument short, and that is no title. */
    return (struct bytes){title, memcmp(title, before, size) == 0 ? 0 : size};
}
