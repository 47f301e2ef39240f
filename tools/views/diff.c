#include "views/diff.h"

#include <math.h>

#include "base/json.h"
#include "model/summary.h"
#include "views/terminal.h"

enum { MOST_NOISY_ROWS = 8, NOISE_COLUMNS = 8 };

static void print_side(const char *label, const struct profile *profile)
{
    const struct phrase files =
        phrase_of(", %s", counted((double)profile->file_count, "file").text);
    const struct phrase time = phrase_of(", %s", in_time_units(profile->total.ns).text);
    const struct phrase facts = phrase_of(
        ": %s%s%s", counted(profile->total.samples, "sample").text,
        profile->has_bare_counts ? "" : time.text, profile->file_count > 1 ? files.text : "");
    int columns = terminal()->columns - print_styled(STYLE_BOLD, label, ANY_WIDTH);

    columns -= print_styled(STYLE_PLAIN, profile->source, columns - text_width(facts.text));
    print_styled(STYLE_PLAIN, facts.text, columns);
    putchar('\n');
}

static void print_shift(const struct function *function, struct shift shift)
{
    const bool is_real = shift_is_real(shift);
    const enum style style = !is_real                  ? STYLE_FAINT
                             : shift_points(shift) > 0 ? STYLE_RED
                                                       : STYLE_BLUE;
    const struct phrase noise = phrase_of(" %s%.1f", glyph("±", "+-"), shift.noise);
    int used = printf("%6.1f%% %6.1f%%", shift.before, shift.after);

    used += print_styled(style, phrase_of(" %+7.1f", shift_points(shift)).text, ANY_WIDTH);
    const int noise_used = print_styled(STYLE_FAINT, noise.text, ANY_WIDTH);
    used += noise_used + printf("%*s", NOISE_COLUMNS - noise_used, "");
    used += print_styled(style, is_real ? "real   " : "noise  ", ANY_WIDTH);
    print_function(function, terminal()->columns - used);
    putchar('\n');
}

/* Returns how many of the changes shown are real. */
static int print_measure(change_array *changes, enum measure measure, double least_points)
{
    const struct phrase heading =
        phrase_of(" before   after  change%*sby %s", NOISE_COLUMNS + 7, "",
                  measure == MEASURE_TOTAL ? "total share" : "self share");
    int real = 0, noisy = 0;

    changes_sort(changes, measure);
    FOR_EACH (change, changes) {
        const struct shift shift = change->shifts[measure];
        if (fabs(shift_points(shift)) < least_points)
            break;
        if (change == changes->items) {
            putchar('\n');
            print_styled(STYLE_BOLD, heading.text, terminal()->columns);
            putchar('\n');
        }
        real += shift_is_real(shift);
        if (shift_is_real(shift) || noisy++ < MOST_NOISY_ROWS)
            print_shift(change->function, shift);
    }
    return real;
}

void print_diff(struct diff *diff, double least_points)
{
    print_side("before  ", diff->before);
    print_side("after   ", diff->after);
    int real = print_measure(&diff->changes, MEASURE_TOTAL, least_points);
    real += print_measure(&diff->changes, MEASURE_SELF, least_points);
    if (real == 0)
        puts("\nNo change is more than noise.");
}

static void put_side(struct json_writer *json, const char *key, const struct profile *profile)
{
    json_open(json, key, '{');
    json_put_text(json, "command", summary_title(profile));
    json_put_number(json, "samples", profile->total.samples);
    json_put_number(json, "seconds", profile->total.ns / 1e9);
    json_close(json, '}');
}

static void put_shift(struct json_writer *json, const char *key, struct shift shift)
{
    json_open(json, key, '{');
    json_put_number(json, "before_percent", shift.before);
    json_put_number(json, "after_percent", shift.after);
    json_put_number(json, "change_points", shift_points(shift));
    json_put_number(json, "noise_points", shift.noise);
    json_put_bool(json, "real", shift_is_real(shift));
    json_close(json, '}');
}

void print_json_diff(const struct diff *diff)
{
    struct json_writer json = {.out = stdout, .broken_depth = 2};

    json_open(&json, NULL, '{');
    put_side(&json, "before", diff->before);
    put_side(&json, "after", diff->after);
    json_open(&json, "functions", '[');
    FOR_EACH (change, &diff->changes) {
        json_open(&json, NULL, '{');
        json_put_text(&json, "name", change->name);
        put_shift(&json, "total", change->shifts[MEASURE_TOTAL]);
        put_shift(&json, "self", change->shifts[MEASURE_SELF]);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
}
