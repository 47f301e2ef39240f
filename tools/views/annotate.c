#include "views/annotate.h"

#include <sys/param.h>

#include "analysis/line_totals.h"
#include "base/message.h"
#include "settings/duration.h"
#include "views/source_file.h"
#include "views/terminal.h"

/* Lines with no samples are shown if they are this near to one that has some. */
enum { CONTEXT_LINES = 5, NUMBER_COLUMNS = 7, MOST_INLINED = 8 };

static const double LEAST_INLINED_PERCENT = 0.5, HOT_PERCENT = 5;

/* The sampled lines of one function in one file. */
struct section {
    const struct line_total *items;
    size_t count;
    bool is_chosen; /* or else inlined into one that is */
    double value;
};

typedef ARRAY(struct section) section_array;

struct listing {
    const struct profile *profile;
    struct source_file source;
    uint32_t next_line; /* the first that has not been printed; 0 at first */
};

/* Unlike a name, a line that is too long loses its end. */
static void print_source(enum style style, const char *text, int columns)
{
    const char *end = text;

    if (*text == '\0')
        return;
    columns -= printf("  ");
    for (int used = 0; *end && (used < columns || !terminal()->has_edge); used++)
        text_next(&end);
    char *shown = copy_of(text, (size_t)(end - text));
    print_styled(style, shown, terminal()->has_edge ? columns : ANY_WIDTH);
    free(shown);
}

static void print_line(struct listing *listing, uint32_t number, const struct line_total *line)
{
    const struct amount whole = listing->profile->totals.all;
    const int figures = SHARE_COLUMNS + PERCENT_COLUMNS + text_width(waiting_heading(whole));
    const bool is_hot = line && percent_of(line->total.value, whole.value) >= HOT_PERCENT;
    const text_array *texts = &listing->source.lines;

    if (listing->next_line && number > listing->next_line)
        printf("%*s\n", figures + NUMBER_COLUMNS, "...");
    if (line) {
        print_share(line->total, whole);
        print_percent(line->self.value, whole.value);
        print_waiting(line->total, whole);
    } else {
        printf("%*s", figures, "");
    }
    print_styled(STYLE_FAINT, phrase_of("%*u", NUMBER_COLUMNS, number).text, ANY_WIDTH);
    const char *text = number == 0              ? "(no line is known)"
                       : number <= texts->count ? texts->items[number - 1]
                                                : "";
    print_source(is_hot ? STYLE_RED : STYLE_PLAIN, text,
                 terminal()->columns - figures - NUMBER_COLUMNS);
    putchar('\n');
    listing->next_line = number ? number + 1 : 0;
}

/* Those of the lines from `first` up to `end` that exist and are not yet printed. */
static void print_context(struct listing *listing, int64_t first, int64_t end)
{
    for (int64_t number = MAX(MAX(first, listing->next_line), 1);
         number < end && number <= (int64_t)listing->source.lines.count; number++)
        print_line(listing, (uint32_t)number, NULL);
}

static bool ends_function(const struct listing *listing, int64_t number)
{
    return number <= (int64_t)listing->source.lines.count &&
           listing->source.lines.items[number - 1][0] == '}';
}

static void print_lines(struct listing *listing, struct section section, uint32_t declared_at)
{
    FOR_EACH (line, &section) {
        const int64_t number = line->line;
        const int64_t next = line + 1 < section.items + section.count ? line[1].line : INT64_MAX;
        const bool is_first = listing->next_line == 0 && declared_at && declared_at <= number;

        if (is_first)
            print_context(listing, declared_at, MIN(declared_at + CONTEXT_LINES, number));
        print_context(listing, number - CONTEXT_LINES, number);
        print_line(listing, line->line, line);
        const int64_t end = MIN(number + 1 + CONTEXT_LINES, next);
        for (int64_t last = number; number > 0 && last + 1 < end && !ends_function(listing, last);
             last++)
            print_context(listing, last + 1, last + 2);
    }
}

static void warn_of_source(const struct listing *listing, const char *path, bool is_found)
{
    const uint64_t start_s = listing->profile->recording.start_ns / NS_PER_S;

    fflush(stdout);
    if (*path && !is_found)
        complain("cannot find %s; point --source at a folder that holds it", path);
    else if (start_s && listing->source.modified_s > start_s)
        complain("%s has changed since the profile was taken, so its lines may have moved", path);
}

/* An inlined function whose source is not here, such as a library's, is not worth printing. */
static bool print_section(const struct profile *profile, struct section section, bool is_first,
                          const text_array *folders)
{
    const struct function *function = &profile->functions.items[section.items->function];
    const char *path = section.items->file;
    struct listing listing = {.profile = profile};
    const bool is_found = source_file_read(&listing.source, path, folders);
    int columns = terminal()->columns;

    if (!is_found && !section.is_chosen)
        return false;
    fputs(is_first ? "" : "\n", stdout);
    warn_of_source(&listing, path, is_found);
    columns -= print_function(function, columns / 2);
    columns -= print_styled(STYLE_FAINT, section.is_chosen ? "  " : " (inlined)  ", columns);
    print_styled(STYLE_FAINT, *path ? path : function->module, columns);
    putchar('\n');
    print_styled(STYLE_BOLD,
                 phrase_of("%-*s   self%s%*s", SHARE_COLUMNS, "  total",
                           waiting_heading(profile->totals.all), NUMBER_COLUMNS, "line")
                     .text,
                 ANY_WIDTH);
    putchar('\n');
    print_lines(&listing, section, path == function->file ? function->line : 0);
    source_file_free(&listing.source);
    return true;
}

static bool has_line_numbers(const struct profile *profile, const line_totals *lines,
                             const bool *chosen)
{
    FOR_EACH (line, lines) {
        if (chosen[line->function] && line->line > 0)
            return true;
    }
    if (lines->count == 0)
        return complain("no sample that passes the filters is in that function");

    const struct function *function = &profile->functions.items[lines->items->function];
    return complain("%s has no line numbers%s", function->name,
                    function->kind == FUNCTION_GENERATED || !*function->module
                        ? " in this profile"
                        : ": build it with -g, point --symbols at its debug file, or use --asm");
}

static int chosen_then_hotter_first(const void *a, const void *b, void *unused)
{
    const struct section *first = a, *second = b;

    (void)unused;
    if (first->is_chosen != second->is_chosen)
        return ORDER(second->is_chosen, first->is_chosen);
    return first->value != second->value ? ORDER(second->value, first->value)
                                         : ORDER(first->items, second->items);
}

static section_array sections_of(const line_totals *lines, const bool *chosen)
{
    section_array sections = {0};

    FOR_EACH (line, lines) {
        if (line == lines->items || line->function != line[-1].function ||
            line->file != line[-1].file)
            array_push(&sections, (struct section){line, .is_chosen = chosen[line->function]});
        sections.items[sections.count - 1].count++;
        sections.items[sections.count - 1].value += line->total.value;
    }
    array_sort(&sections, chosen_then_hotter_first, NULL);
    return sections;
}

bool print_annotated(const struct profile *profile, const bool *chosen, const text_array *folders)
{
    line_totals lines = line_totals_of(profile, chosen);
    section_array sections = sections_of(&lines, chosen);
    const bool ok = has_line_numbers(profile, &lines, chosen);
    int inlined = 0;

    FOR_EACH (section, &sections) {
        const bool is_minor =
            inlined == MOST_INLINED ||
            percent_of(section->value, profile->totals.all.value) < LEAST_INLINED_PERCENT;
        if (!ok || (!section->is_chosen && is_minor))
            break;
        if (print_section(profile, *section, section == sections.items, folders))
            inlined += !section->is_chosen;
    }
    array_free(&sections);
    table_free(&lines);
    return ok;
}
