#include "html/page.h"

#include <string.h>

#include "base/text.h"
#include "html/page_data.h"

/* The assembler joins the files into one text. It is run from the top of the source tree. */
#define EMBED(name, folder, extension, files)                                                      \
    extern const char(name)[] __attribute__((visibility("hidden")));                               \
    __asm__(".pushsection .rodata\n"                                                               \
            ".globl " #name "\n.hidden " #name "\n" #name ":\n"                                    \
            ".irp file, " files "\n"                                                               \
            ".incbin \"tools/html/" folder "\\file\\()." extension "\"\n"                          \
            ".endr\n"                                                                              \
            ".byte 0\n"                                                                            \
            ".popsection")

EMBED(page_markup, "", "html", "page");
EMBED(page_style, "styles/", "css",
      "theme, page, timeline, flame, tables, details, overlays, narrow");

/* The scripts share one scope, and each may use those before it as it loads. */
EMBED(page_script, "scripts/", "js",
      "dom, format, amount, stacks, data, amounts, hiding, range, groups, tally, figures, call, "
      "paths, changes, state, "
      "address, colours, tooltip, columns, grid, paging, theme, header, search, timeline_lane, "
      "timeline_range, timeline_row, timeline_heap, timeline, flame_layout, flame, flame_bar, "
      "function_table, "
      "call_tree, source_lines, details, main");

/* Writes the markup as far as the mark, and gives what follows it. */
static const char *put_up_to(FILE *out, const char *markup, const char *mark)
{
    const char *end = strstr(markup, mark);

    fwrite(markup, 1, (size_t)(end - markup), out);
    return end + strlen(mark);
}

/* No string in the code spans lines, so indentation and a comment that starts a line are only
 * weight. */
static void put_code(FILE *out, const char *code)
{
    while (*(code += strspn(code, " \n"))) {
        const size_t length = text_starts_with(code, "/*") ? (size_t)(strstr(code, "*/") + 2 - code)
                                                           : strcspn(code, "\n");
        if (!text_starts_with(code, "/*") && !text_starts_with(code, "//"))
            fprintf(out, "%.*s\n", (int)length, code);
        code += length;
    }
}

void write_page(FILE *out, const struct page *page)
{
    const char *markup = put_up_to(out, page_markup, "/* style */");

    put_code(out, page_style);
    markup = put_up_to(out, markup, "/* data */");
    write_page_data(out, page);
    markup = put_up_to(out, markup, "/* script */");
    put_code(out, page_script);
    fputs(markup, out);
}
