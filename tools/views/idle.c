#include "views/idle.h"

#include "views/hot_spots.h"
#include "views/terminal.h"

enum { MOST_CALLS_NAMED = 3 };

struct idle_split idle_split_of(const struct profile *profile)
{
    struct idle_split split = {0};
    bool *is_counted = allocate(profile->threads.count, sizeof *is_counted);

    for (size_t id = 0; profile->totals.all.waiting > 0 && id < profile->tallies.count; id++) {
        const struct tally *tally = &profile->tallies.items[id];
        if (tally->is_idle) {
            split.idle_threads += !is_counted[tally->thread];
            is_counted[tally->thread] = true;
            array_push(&split.idle, *tally);
            amount_add(&split.idle_amount, tally->amount);
        } else {
            array_push(&split.active, *tally);
            amount_add(&split.active_amount, tally->amount);
        }
    }
    free(is_counted);
    return split;
}

void idle_split_free(struct idle_split *split)
{
    array_free(&split->active);
    array_free(&split->idle);
}

int print_idle(const struct profile *profile, const struct idle_split *split, const bool *libraries)
{
    hot_spots spots =
        hot_spots_of(profile, (struct tallies){split->idle.items, split->idle.count}, libraries);
    const int columns = terminal()->columns;
    int used = print_styled(STYLE_PLAIN,
                            phrase_of("Not shown: %s of idle time in %s",
                                      in_time_units(split->idle_amount.value).text,
                                      counted(split->idle_threads, "thread").text)
                                .text,
                            columns);

    for (size_t i = 0; i < spots.count && i < MOST_CALLS_NAMED; i++) {
        const struct phrase call =
            phrase_of("%s %s", i ? "," : ", at",
                      profile->functions.items[spots.items[i].function].shown_name);
        if (used + text_width(call.text) > columns)
            break;
        used += print_styled(STYLE_PLAIN, call.text, ANY_WIDTH);
    }
    putchar('\n');
    print_styled(STYLE_FAINT,
                 phrase_of("Shares are of the other %s. --tree and --by thread show all.",
                           in_time_units(split->active_amount.value).text)
                     .text,
                 columns);
    fputs("\n\n", stdout);
    table_free(&spots);
    return 3;
}
