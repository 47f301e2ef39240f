#include "analysis/instruction_totals.h"

#include "analysis/line_totals.h"

static int by_module_then_address(const void *a, const void *b, void *unused)
{
    const struct address_total *first = a, *second = b;

    (void)unused;
    return first->module != second->module ? ORDER(first->module, second->module)
                                           : ORDER(first->address, second->address);
}

address_totals address_totals_of(const struct profile *profile, const bool *chosen)
{
    address_totals totals = {0};

    FOR_EACH (tally, &profile->tallies) {
        for (uint32_t id = tally->stack; id; id = profile->stacks.items[id].caller) {
            const struct location *at =
                &profile->locations.items[profile->stacks.items[id].location];
            if (!at->module || !frame_is_within(profile, at->frame, chosen))
                continue;
            const struct address_total key = {at->address, .module = at->module};
            const uint32_t found = table_intern(&totals, &key, module);
            struct address_total *total = &totals.items[found];
            if (total->last_counted != tally)
                amount_add(id == tally->stack ? &total->self : &total->beneath, tally->amount);
            total->last_counted = tally;
        }
    }
    array_sort(&totals, by_module_then_address, NULL);
    return totals;
}
