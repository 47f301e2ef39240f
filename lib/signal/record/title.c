#include "signal/record/title.h"

#include <string.h>

#include "signal/base/fault.h"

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

static void copy_title(void *argument)
{
    static char copy[128];
    const size_t size = strnlen(live, sizeof copy);

    memcpy(copy, live, size);
    /* dirname and strtok only cut the argument short, and that is no title. */
    *(struct bytes *)argument = (struct bytes){copy, memcmp(copy, before, size) == 0 ? 0 : size};
}

struct bytes title_now(void)
{
    struct bytes title = {"", 0};

    fault_guard(copy_title, &title);
    return title;
}
