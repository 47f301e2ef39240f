#include "views/terminal.h"

#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "format/sink.h"

enum { PIPE_COLUMNS = 100, PIPE_ROWS = 42, FEWEST_COLUMNS = 40, MOST_COLUMNS = 10000 };

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);

    return value && *value;
}

const struct terminal *terminal(void)
{
    static struct terminal known;
    struct winsize size = {0};

    if (known.columns)
        return &known;
    const char *wanted = getenv("COLUMNS"), *kind = getenv("TERM");
    long columns = wanted ? strtol(wanted, NULL, 10) : 0;
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    known.has_edge = columns > 0 || size.ws_col > 0;
    if (columns <= 0)
        columns = size.ws_col ? size.ws_col : PIPE_COLUMNS;
    known.columns = (int)MIN(MAX(columns, FEWEST_COLUMNS), MOST_COLUMNS);
    known.rows = size.ws_row ? size.ws_row : PIPE_ROWS;
    known.has_colour =
        isatty(STDOUT_FILENO) && !is_set("NO_COLOR") && !(kind && strcmp(kind, "dumb") == 0);
    return &known;
}

int print_styled(enum style style, const char *text, int columns)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",  [STYLE_FAINT] = "2", [STYLE_RED] = "31",
        [STYLE_BLUE] = "34", [STYLE_CYAN] = "36",
    };
    const bool is_coloured = terminal()->has_colour && style != STYLE_PLAIN;

    if (columns < 2 && text_width(text) > columns)
        return 0;
    if (is_coloured)
        printf("\033[%sm", codes[style]);
    const int used = text_print(stdout, text, columns);
    if (is_coloured)
        fputs("\033[m", stdout);
    return used;
}

const char *glyph(const char *unicode, const char *ascii)
{
    return text_is_unicode() ? unicode : ascii;
}

void print_percent(double part, double whole)
{
    printf("%*.1f%%", PERCENT_COLUMNS - 1, percent_of(part, whole));
}

void print_share(struct amount part, struct amount whole)
{
    const struct phrase margin =
        phrase_of(" %s%.1f", glyph("±", "+-"), fmin(amount_margin(part, whole), 99.9));

    print_percent(part.value, whole.value);
    const int used = print_styled(STYLE_FAINT, margin.text, ANY_WIDTH);
    printf("%*s", SHARE_COLUMNS - PERCENT_COLUMNS - used, "");
}

void print_value(const struct metric *metric, struct amount part, struct amount whole)
{
    const struct phrase figure = metric_format(metric, part.value);
    int used = printf("%*s", MAX(0, VALUE_COLUMNS / 2 - 1 - text_width(figure.text)), "");

    used += print_styled(STYLE_PLAIN, figure.text, ANY_WIDTH);
    used += printf(" ");
    used += print_styled(STYLE_FAINT, value_margin_in_words(metric, part, whole).text, ANY_WIDTH);
    printf("%*s", MAX(0, VALUE_COLUMNS - used), "");
}

void print_waiting(struct amount part, struct amount whole)
{
    if (whole.waiting > 0) {
        putchar(' ');
        print_percent(part.waiting, whole.value);
    }
}

const char *waiting_heading(struct amount whole)
{
    return whole.waiting > 0 ? " waiting" : "";
}

void print_bar(double fraction, int columns)
{
    char bar[sizeof "█" * 64] = "", *end = bar;

    for (long i = lround(fraction * MIN(columns, 64)); i > 0; i--)
        end = stpcpy(end, glyph("█", "#"));
    print_styled(STYLE_RED, bar, ANY_WIDTH);
}

/* Names that differ may not, once they have lost their middles. Gives how many others were cut to
 * the same text before this one was first printed. */
static unsigned earlier_lookalikes(const char *name, int columns)
{
    struct cut {
        const char *text, *name; /* with no name, `number` counts those that have the text */
        unsigned number;
    };
    static struct text_pool pool;
    static TABLE(struct cut) cuts;
    char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);

    if (!memory)
        return 0;
    text_print(memory, name, columns);
    fclose(memory);
    struct cut cut = {pool_intern(&pool, (struct bytes){text, size}), NULL, 0};
    const uint32_t all = table_intern(&cuts, &cut, name);
    const size_t known = cuts.count;

    free(text);
    cut.name = pool_intern(&pool, bytes_of_text(name));
    cut.number = cuts.items[all].number;
    const uint32_t id = table_intern(&cuts, &cut, name);
    cuts.items[all].number += id == known;
    return cuts.items[id].number;
}

int print_function(const struct function *function, int columns)
{
    const enum style style = function->kind == FUNCTION_MARKER ? STYLE_CYAN : STYLE_PLAIN;
    const char *name = function->shown_name;
    const unsigned earlier = text_width(name) > columns ? earlier_lookalikes(name, columns) : 0;
    const struct phrase number = phrase_of(" ~%u", earlier + 1);

    if (earlier == 0 || columns < 2 * text_width(number.text))
        return print_styled(style, name, columns);
    const int used = print_styled(style, name, columns - text_width(number.text));
    return used + print_styled(STYLE_FAINT, number.text, ANY_WIDTH);
}
