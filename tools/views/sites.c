#include "views/sites.h"

#include <sys/param.h>

#include "analysis/sites.h"
#include "views/terminal.h"

enum { SIDE_ROWS = 3, LEAST_SIDE_PERCENT = 1, LEAST_CALLEE_COLUMNS = 12 };

static void print_site(const struct profile *profile, const struct site *site, int columns)
{
    const struct phrase place = phrase_of(" %s:%u", text_base_name(site->file), site->line);

    columns -= print_function(&profile->functions.items[site->function], columns);
    if (site->line && text_width(place.text) <= columns)
        columns -= print_styled(STYLE_FAINT, place.text, ANY_WIDTH);
    if (site->callee && columns >= LEAST_CALLEE_COLUMNS) {
        columns -= print_styled(STYLE_FAINT, glyph(" › ", " > "), ANY_WIDTH);
        print_styled(STYLE_FAINT, profile->functions.items[site->callee].shown_name, columns);
    }
    putchar('\n');
}

static void print_rows(const struct profile *profile, const struct metric *metric,
                       const site_table *sites, struct amount whole, double least_percent,
                       int most_rows)
{
    const bool is_wide = terminal()->columns >= 2 * (SHARE_COLUMNS + VALUE_COLUMNS) - 2;

    for (size_t row = 0; row < MIN(sites->count, (size_t)most_rows); row++) {
        const struct site *site = &sites->items[row];
        if (row > 0 && percent_of(site->amount.value, whole.value) < least_percent)
            break;
        print_share(site->amount, whole);
        if (is_wide)
            print_value(metric, site->amount, whole);
        putchar(' ');
        print_site(profile, site,
                   terminal()->columns - SHARE_COLUMNS - is_wide * VALUE_COLUMNS - 1);
    }
}

void print_sites(const struct profile *profile, struct tallies tallies, struct amount whole,
                 double least_percent, int most_rows, const bool *libraries)
{
    site_table sites = sites_of(profile, tallies, libraries);

    print_styled(STYLE_BOLD, "  share, by line of own code", terminal()->columns);
    putchar('\n');
    print_rows(profile, &profile->metric, &sites, whole, least_percent, most_rows);
    table_free(&sites);
}

/* Of a kind with no samples, one line says all. */
static bool is_shown(const struct profile *profile, enum value value)
{
    const enum value first = VALUE_BIT(value) & HEAP_VALUES ? VALUE_ALLOC_SPACE : VALUE_DELAY;

    return profile_has_side(profile, value) &&
           (value == first ||
            profile->sides[value].all.samples + profile->sides[first].all.samples > 0);
}

int side_value_rows(const struct profile *profile)
{
    int rows = 0;

    for (enum value value = VALUE_NONE + 1; value < VALUE_COUNT; value++)
        rows += is_shown(profile, value)
                    ? 2 + (int)MIN(SIDE_ROWS, profile->sides[value].tallies.count)
                    : 0;
    return rows;
}

void print_side_values(const struct profile *profile, const bool *libraries)
{
    for (enum value value = VALUE_NONE + 1; value < VALUE_COUNT; value++) {
        if (value == VALUE_PEAK_SPACE && profile_has_side(profile, VALUE_INUSE_SPACE) &&
            !profile_has_side(profile, value)) {
            putchar('\n');
            print_styled(STYLE_FAINT, "For the peak of so long a run, pass --value peak_space.",
                         terminal()->columns);
            putchar('\n');
        }
        if (!is_shown(profile, value))
            continue;
        const struct side_value *side = &profile->sides[value];
        const struct metric metric = value_metric(value, 0);
        const struct phrase option = phrase_of("  --value %s", metric.name);
        site_table sites = sites_of(
            profile, (struct tallies){side->tallies.items, side->tallies.count}, libraries);

        putchar('\n');
        const int used =
            print_styled(STYLE_BOLD, value_in_words(value, side->all).text, terminal()->columns);
        if (used + text_width(option.text) <= terminal()->columns)
            print_styled(STYLE_FAINT, option.text, ANY_WIDTH);
        putchar('\n');
        print_rows(profile, &metric, &sites, side->all, LEAST_SIDE_PERCENT, SIDE_ROWS);
        table_free(&sites);
    }
}
