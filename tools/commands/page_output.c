#include "commands/page_output.h"

#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "commands/options.h"
#include "commands/output.h"

enum { LONGEST_STEM = 128 };

static struct phrase usual_name(const struct page *page)
{
    const char *name = page->diff ? "sampler-diff" : text_base_name(page->profile->source);
    const size_t length = strlen(name) - (text_ends_with(name, ".prof") ? strlen(".prof") : 0);

    return phrase_of("%.*s.html", length < LONGEST_STEM ? (int)length : LONGEST_STEM, name);
}

static bool write_to(const char *path, const struct page *page)
{
    FILE *out = output_open(path);

    if (!out)
        return false;
    write_page(out, page);
    return output_close(out, path);
}

static bool write_somewhere(const char *path, const struct page *page)
{
    if (path || !isatty(STDOUT_FILENO))
        return write_to(path, page);

    const struct phrase name = usual_name(page);
    if (!write_to(name.text, page))
        return false;
    text_print(stdout, phrase_of("wrote %s", name.text).text, ANY_WIDTH);
    putchar('\n');
    return true;
}

bool output_page(const struct arguments *arguments, struct page page)
{
    text_array folders = option_values(arguments, "source");

    page.folders = option_value(arguments, "no-source") ? NULL : &folders;
    const bool ok = write_somewhere(option_value(arguments, "output"), &page);
    array_free(&folders);
    return ok;
}
