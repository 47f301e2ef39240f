#include "views/diff.h"

#include <string.h>
#include <sys/param.h>

#include "views/diff_words.h"
#include "views/terminal.h"

enum { MOST_NOISY_ROWS = 8, MOST_REAL_ROWS_BY_TIME = 12, VERDICT_COLUMNS = 9, USUAL_COLUMNS = 80 };

static void print_wrapped(enum style style, const char *text)
{
    char *words = copy_of(text, strlen(text)), *rest = words;
    int used = 0;

    for (const char *word; (word = strsep(&rest, " "));) {
        if (used > 0 && used + 1 + text_width(word) > terminal()->columns)
            used = printf("\n  ") - 1;
        else if (used > 0)
            used += printf(" ");
        used += print_styled(style, word, terminal()->columns - used);
    }
    putchar('\n');
    free(words);
}

static void print_side(const struct diff *diff, enum side side)
{
    const struct profile *profile = diff->pairing.profiles[side];
    const double elapsed = shift_on(diff->runs.figures[FIGURE_ELAPSED], side);
    const struct phrase time = phrase_of(", %s elapsed%s", in_time_units(elapsed).text,
                                         profile->runs.count > 1 ? " each" : "");
    const struct phrase facts = phrase_of(
        ": %s, %s%s", counted((double)profile->runs.count, "run").text,
        counted(profile->totals.all.samples, "sample").text, elapsed > 0 ? time.text : "");
    int columns = terminal()->columns -
                  print_styled(STYLE_BOLD, phrase_of("%-8s", side_name(side)).text, ANY_WIDTH);
    const int room = columns - text_width(facts.text);

    columns -=
        print_styled(STYLE_PLAIN, diff->titles[side], room > columns / 3 ? room : columns / 3);
    print_styled(STYLE_PLAIN, facts.text, columns);
    putchar('\n');
}

struct table {
    const struct diff *diff;
    enum quantity quantity;
    const char *heading; /* NULL once it is printed */
    double least;
};

/* Of before, after and change, and of the noise. */
static int figure_columns(const struct table *table)
{
    const struct metric *metric = &table->diff->after->metric;

    return table->quantity == BY_SHARE ? 8 : metric_is_time(metric) ? 10 : 13;
}

/* Whether there is room for more than the change. */
static bool is_wide(const struct table *table)
{
    return terminal()->columns >= MIN(7 * figure_columns(table), USUAL_COLUMNS);
}

static int print_cell(const struct table *table, enum style style, const char *text)
{
    const int gap = figure_columns(table) - 1 - text_width(text);
    const int used = printf("%*s", gap > 0 ? gap : 0, "");

    return used + print_styled(style, text, ANY_WIDTH) + printf(" ");
}

static void print_heading(struct table *table)
{
    int used = 0;

    putchar('\n');
    if (is_wide(table)) {
        used += print_cell(table, STYLE_BOLD, "before");
        used += print_cell(table, STYLE_BOLD, "after");
    }
    used += print_cell(table, STYLE_BOLD, "change");
    used += printf("%*s", figure_columns(table) * is_wide(table) + VERDICT_COLUMNS, "");
    print_styled(STYLE_BOLD, table->heading, terminal()->columns - used);
    putchar('\n');
    table->heading = NULL;
}

static struct phrase figure(const struct table *table, const char *sign, double value)
{
    if (table->quantity == BY_SHARE)
        return phrase_of("%s%.1f%s", sign, value, *sign ? "" : "%");
    return phrase_of("%s%s", sign,
                     value > 0 ? metric_format(&table->diff->after->metric, value).text : "0");
}

static void print_row(struct table *table, const struct change *change, enum measure measure,
                      const char *suffix)
{
    const struct shift shift = change_shift(change, table->quantity, measure);
    const bool is_real = shift_is_real(shift), grew = shift_change(shift) >= 0;
    const enum style style = !is_real ? STYLE_FAINT : grew ? STYLE_RED : STYLE_BLUE;
    const char *verdict = change->is_unmatched ? "unknown" : is_real ? "real" : "noise";
    int used = 0;

    if (table->heading)
        print_heading(table);
    if (is_wide(table)) {
        used += print_cell(table, STYLE_PLAIN, figure(table, "", shift.before).text);
        used += print_cell(table, STYLE_PLAIN, figure(table, "", shift.after).text);
    }
    used +=
        print_cell(table, style, figure(table, grew ? "+" : "-", fabs(shift_change(shift))).text);
    if (is_wide(table))
        used += print_cell(
            table, STYLE_FAINT,
            change->is_unmatched ? "" : figure(table, glyph("±", "+-"), shift.noise).text);
    used += print_styled(style, phrase_of(" %-*s", VERDICT_COLUMNS - 1, verdict).text, ANY_WIDTH);
    used += print_function(change->function, terminal()->columns - used - text_width(suffix));
    print_styled(STYLE_FAINT, suffix, terminal()->columns - used);
    putchar('\n');
}

static bool is_cause(const struct diff *diff, unsigned row)
{
    FOR_EACH (cause, &diff->causes) {
        if (cause->row == row)
            return true;
    }
    return false;
}

/* Each of these returns how many changes are real, shown or not. */

static int print_causes(struct table table)
{
    FOR_EACH (cause, &table.diff->causes) {
        const struct change *change = &table.diff->pairing.rows.items[cause->row];
        if (fabs(shift_change(change->times[cause->measure])) >= table.least)
            print_row(&table, change, cause->measure,
                      cause->measure == MEASURE_SELF ? " (self)" : "");
    }
    return (int)table.diff->causes.count;
}

static int print_ranking(struct table table, enum measure measure)
{
    id_array rows = diff_ranking(table.diff, table.quantity, measure);
    const bool is_by_time = table.quantity == BY_TIME;
    int real = 0, noisy = 0;

    FOR_EACH (row, &rows) {
        const struct change *change = &table.diff->pairing.rows.items[*row];
        const struct shift shift = change_shift(change, table.quantity, measure);
        if (is_by_time && is_cause(table.diff, *row))
            continue;
        const bool fits = shift_is_real(shift) ? real++ < MOST_REAL_ROWS_BY_TIME || !is_by_time
                                               : noisy++ < MOST_NOISY_ROWS;
        if (fits && shift.before + shift.after > 0 && fabs(shift_change(shift)) >= table.least)
            print_row(&table, change, measure, "");
    }
    array_free(&rows);
    return real;
}

static void print_header(const struct diff *diff)
{
    struct arena arena = {0};
    text_array remarks = diff_remarks(diff, &arena);

    print_wrapped(STYLE_BOLD, diff_headline(diff, &arena));
    print_side(diff, BEFORE);
    print_side(diff, AFTER);
    if (remarks.count > 0)
        putchar('\n');
    FOR_EACH (remark, &remarks)
        print_wrapped(STYLE_PLAIN, *remark);
    array_free(&remarks);
    arena_free(&arena);
}

void print_diff(const struct diff *diff, enum quantity quantity, double least_percent)
{
    const double least = least_percent / 100 * diff->runs.figures[FIGURE_SAMPLED].before;
    const struct metric *metric = &diff->after->metric;
    int real = 0;

    print_header(diff);
    if (quantity == BY_TIME && !diff_obstacle(diff)) {
        real = print_causes((struct table){diff, BY_TIME, "cause", least});
        real += print_ranking(
            (struct table){
                diff, BY_TIME,
                phrase_of("by self %s", metric_is_time(metric) ? "time" : metric_heading(metric))
                    .text,
                least},
            MEASURE_SELF);
    } else if (diff->likeness.has_like_shares) {
        real = print_ranking((struct table){diff, BY_SHARE, "by total share", least_percent},
                             MEASURE_TOTAL);
        real += print_ranking((struct table){diff, BY_SHARE, "by self share", least_percent},
                              MEASURE_SELF);
    }
    if (real == 0 && diff->pairing.blind_spots.count == 0 && !diff_obstacle(diff)) {
        putchar('\n');
        print_wrapped(STYLE_PLAIN, quantity == BY_TIME && diff->verdict.direction
                                       ? "No function stands out from the rest."
                                       : "No change is more than noise.");
    }
}
