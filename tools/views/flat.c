#include "views/flat.h"

#include <sys/param.h>

#include "views/hot_spots.h"
#include "views/terminal.h"

/* Modules line up at this column of the names, unless all the names are shorter. */
enum { USUAL_NAME_COLUMNS = 48 };

enum { LEAST_COLUMNS_FOR_VALUES = 80 };

static int name_width(const struct profile *profile, uint32_t function)
{
    return text_width(profile->functions.items[function].shown_name);
}

/* Ends a row of which `used` of `columns` went to the name. */
static void print_module(const struct function *function, int used, int widest, int columns)
{
    const int start = MAX(used, MIN(widest, USUAL_NAME_COLUMNS)) + 2;

    if (*function->module &&
        (function->kind != FUNCTION_UNNAMED || function_is_packaged(function)) &&
        start + text_width(function->module) <= columns) {
        printf("%*s", start - used, "");
        print_styled(STYLE_FAINT, function->module, ANY_WIDTH);
    }
    putchar('\n');
}

void print_flat(const struct profile *profile, struct tallies tallies, struct amount whole,
                double least_percent, struct ranking ranking)
{
    function_totals rows = function_totals_of(profile, tallies);
    const bool has_values =
        profile_is_of_events(profile) && terminal()->columns >= LEAST_COLUMNS_FOR_VALUES;
    const struct phrase figures =
        phrase_of("%-*s%-*s%s ", SHARE_COLUMNS, "   self",
                  SHARE_COLUMNS + has_values * VALUE_COLUMNS, "  total", waiting_heading(whole));
    const int columns = terminal()->columns - print_styled(STYLE_BOLD, figures.text, ANY_WIDTH);
    int widest = 0;

    function_totals_rank(&rows, ranking);
    print_styled(STYLE_BOLD, "function", columns);
    putchar('\n');
    FOR_EACH (row, &rows)
        widest = MAX(widest, name_width(profile, row->function));
    FOR_EACH (row, &rows) {
        const struct function *function = &profile->functions.items[row->function];
        if (percent_of(row->total.value, whole.value) < least_percent)
            continue;
        print_share(row->self, whole);
        print_share(row->total, whole);
        if (has_values)
            print_value(&profile->metric, row->total, whole);
        print_waiting(row->total, whole);
        putchar(' ');
        print_module(function, print_function(function, columns), widest, columns);
    }
    array_free(&rows);
}

void print_hottest(const struct profile *profile, struct tallies tallies, struct amount whole,
                   double least_percent, int most_rows, const bool *libraries)
{
    hot_spots spots = hot_spots_of(profile, tallies, libraries);
    const int columns = terminal()->columns - SHARE_COLUMNS - 1;
    int widest = 0;

    spots.count = MIN(spots.count, (size_t)most_rows);
    while (spots.count > 1 &&
           percent_of(spots.items[spots.count - 1].amount.value, whole.value) < least_percent)
        spots.count--;
    FOR_EACH (spot, &spots)
        widest = MAX(widest, name_width(profile, spot->function) +
                                 (spot->state ? 1 + name_width(profile, spot->state) : 0));

    print_styled(STYLE_BOLD, phrase_of("%-*s hottest functions", SHARE_COLUMNS, "   self").text,
                 ANY_WIDTH);
    putchar('\n');
    FOR_EACH (spot, &spots) {
        print_share(spot->amount, whole);
        putchar(' ');
        print_module(&profile->functions.items[spot->function],
                     print_hot_spot(profile, spot, columns), widest, columns);
    }
    table_free(&spots);
}
