/* A flame graph as one SVG image. It has no script, since review tools strip or refuse those: each
 * box's figures are its tooltip. */
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#include "analysis/call_tree.h"
#include "export/export.h"

/* In pixels. */
enum { WIDTH = 1200, MARGIN = 10, HEADING = 34, ROW = 17, BASELINE = 12, PADDING = 3 };
static const double THINNEST_BOX = 0.25, CHARACTER_WIDTH = 7.3;

enum { FEWEST_CHARACTERS = 3, LONGEST_TOOLTIP = 1000, LONGEST_SOURCE = 80 };

/* What terminals and fonts give two columns starts here. */
enum { FIRST_WIDE_CHARACTER = 0x2e80 };

static int columns_of(const char *text)
{
    int columns = 0;

    while (*text)
        columns += text_next(&text) >= FIRST_WIDE_CHARACTER ? 2 : 1;
    return columns;
}

static void put_text(FILE *out, const char *text, int columns)
{
    const bool is_cut = columns_of(text) > columns;

    for (columns -= is_cut; *text;) {
        const char *start = text;
        const uint32_t character = text_next(&text);
        columns -= character >= FIRST_WIDE_CHARACTER ? 2 : 1;
        if (columns < 0)
            break;
        if (character_is_control(character) || (character >= 0xfffd && character <= 0xffff))
            fputc('?', out);
        else if (character == '<' || character == '>' || character == '&')
            fprintf(out, "&#%u;", character);
        else
            fwrite(start, 1, (size_t)(text - start), out);
    }
    fputs(is_cut ? "…" : "", out);
}

/* The hue tells the kind of code. The shade follows the name, and so is the same in every graph. */
static unsigned colour_of(const struct function *function)
{
    const unsigned shade =
        (unsigned)crc32_z(0, (const Bytef *)function->name, strlen(function->name)) % 0x30;
    const bool is_kernel =
        function->flags & SAMPLE_KERNEL || strcmp(function->module, MODULE_NAME_KERNEL) == 0;

    if (is_kernel)
        return 0xc4a0e8 + shade / 2 * 0x010100;
    if (function->flags & SAMPLE_OFF_CPU)
        return 0x9cc3ec;
    if (function->kind == FUNCTION_GENERATED)
        return 0x85cf85 + shade * 0x010000;
    if (function->kind != FUNCTION_NATIVE)
        return 0xcccccc;
    return 0xf59a5c + shade * 0x000100;
}

static void put_box(FILE *out, const struct profile *profile, const struct call *call, double start,
                    int y)
{
    const struct function *function = &profile->functions.items[call->function];
    const double whole = profile->totals.all.value, scale = (WIDTH - 2 * MARGIN) / whole;
    const double x = MARGIN + start * scale, width = call->total.value * scale;
    const int columns = (int)((width - 2 * PADDING) / CHARACTER_WIDTH);

    fputs("<g><title>", out);
    put_text(out, call->function ? function->name : "all", LONGEST_TOOLTIP);
    fprintf(out, " (%s, %.2f%%)</title>", metric_format(&profile->metric, call->total.value).text,
            100 * call->total.value / whole);
    fprintf(out, "<rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\" fill=\"#%06x\"%s/>", x, y,
            width, ROW - 1, colour_of(function),
            width > 2 * PADDING ? " stroke=\"#fff\" stroke-width=\".5\"" : "");
    if (columns >= FEWEST_CHARACTERS) {
        fprintf(out, "<text x=\"%.2f\" y=\"%d\">", x + PADDING, y + BASELINE);
        put_text(out, call->function ? function->shown_name : "all", columns);
        fputs("</text>", out);
    }
    fputs("</g>\n", out);
}

static void put_heading(FILE *out, const struct profile *profile, int height)
{
    const struct metric *metric = &profile->metric;
    const struct amount all = profile->totals.all;

    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"monospace\" font-size=\"12\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
            "<text x=\"%d\" y=\"%d\" font-size=\"14\" font-weight=\"bold\">",
            WIDTH, height, WIDTH, height, MARGIN, MARGIN + BASELINE);
    put_text(out, text_base_name(profile->recording.source), LONGEST_SOURCE);
    if (profile->recording.file_count > 1)
        fprintf(out, " and %zu more", profile->recording.file_count - 1);
    fputs(": ", out);
    if (metric->kind != METRIC_SAMPLES)
        put_text(
            out,
            phrase_of("%s %s, ", metric_format(metric, all.value).text, metric_suffix(metric).text)
                .text,
            LONGEST_SOURCE);
    fprintf(out, "%s%s</text>\n", counted(all.samples, "sample").text,
            profile->totals.is_filtered ? ", filtered" : "");
}

/* Where a call is drawn. Its row is 0 if it is too thin. */
struct place {
    double start; /* the value to its left */
    int row;
};

/* Gives the number of rows. A parent comes before its children, and they are in order of size. */
static int lay_out(const call_tree *tree, double least, struct place *places)
{
    int rows = places[0].row = least > 0;

    for (uint32_t id = 0; id < tree->count; id++) {
        double start = places[id].start;
        for (uint32_t child = tree->items[id].first_child;
             places[id].row && child && tree->items[child].total.value >= least;
             child = tree->items[child].next_sibling) {
            places[child] = (struct place){start, places[id].row + 1};
            start += tree->items[child].total.value;
            rows = MAX(rows, places[child].row);
        }
    }
    return rows;
}

static bool write_svg(const struct profile *profile, FILE *out)
{
    const double least = profile->totals.all.value * THINNEST_BOX / WIDTH;
    call_tree tree =
        call_tree_of(profile, all_tallies(profile), (struct tree_shape){.least = least});
    struct place *places = allocate(tree.count, sizeof *places);
    const int bottom = HEADING + ROW * lay_out(&tree, least, places);

    put_heading(out, profile, bottom + MARGIN);
    for (uint32_t id = 0; id < tree.count; id++) {
        if (places[id].row)
            put_box(out, profile, &tree.items[id], places[id].start, bottom - ROW * places[id].row);
    }
    fputs("</svg>\n", out);
    free(places);
    table_free(&tree);
    return true;
}

const struct exporter svg_exporter = {.name = "svg", .files = "*.svg", .write = write_svg};
