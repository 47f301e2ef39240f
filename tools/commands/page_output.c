#include "commands/page_output.h"

#include "commands/options.h"
#include "commands/output.h"

static bool write_html(FILE *out, const void *page)
{
    write_page(out, page);
    return true;
}

bool output_page(const struct arguments *arguments, struct page page)
{
    text_array folders = option_values(arguments, "source");

    page.folders = option_value(arguments, "no-source") ? NULL : &folders;
    const bool ok = output_write(
        &(struct output){.path = option_value(arguments, "output"),
                         .source = page.diff ? "sampler-diff" : page.profile->recording.source,
                         .suffix = ".html",
                         .write = write_html,
                         .subject = &page});
    array_free(&folders);
    return ok;
}
