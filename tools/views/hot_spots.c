#include "views/hot_spots.h"

#include "model/waiting.h"
#include "views/terminal.h"

static int larger_first(const void *a, const void *b, void *unused)
{
    const struct hot_spot *first = a, *second = b;

    (void)unused;
    return first->amount.value != second->amount.value
               ? ORDER(second->amount.value, first->amount.value)
               : ORDER(first->function, second->function);
}

hot_spots hot_spots_of(const struct profile *profile, struct tallies tallies, const bool *libraries)
{
    const struct frame *frames = profile->frames.items;
    hot_spots spots = {0};

    FOR_EACH (tally, &tallies) {
        const uint32_t leaf = leaf_of(profile, tally->stack);
        const uint32_t code = waiting_call(profile, tally->stack, libraries);
        const struct hot_spot spot = {.function = frames[code].function,
                                      .state = leaf == code ? 0 : frames[leaf].function};
        const uint32_t id = table_intern(&spots, &spot, state);
        amount_add(&spots.items[id].amount, tally->amount);
    }
    array_sort(&spots, larger_first, NULL);
    return spots;
}

int print_hot_spot(const struct profile *profile, const struct hot_spot *spot, int columns)
{
    const struct function *state = &profile->functions.items[spot->state];
    const int state_columns = spot->state ? 1 + text_width(state->name) : 0;

    if (state_columns == 0 || columns < 2 * state_columns)
        return print_function(&profile->functions.items[spot->function], columns);
    const int used =
        print_function(&profile->functions.items[spot->function], columns - state_columns);
    putchar(' ');
    return used + 1 + print_function(state, ANY_WIDTH);
}
