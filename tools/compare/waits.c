#include "compare/waits.h"

#include "model/own_code.h"

static const double NOTABLE_PART = 0.25;

enum { MOST_WAITS = 3 };

struct waiter {
    uint32_t row, call, run, thread;
    double value;
};

typedef TABLE(struct waiter) waiter_table;
typedef TABLE(struct wait) wait_table;

static waiter_table waiters_of(const struct pairing *pairing, enum side side)
{
    const struct profile *profile = pairing->profiles[side];
    bool *is_library = library_functions(profile);
    waiter_table waiters = {0};
    id_array frames = {0};

    FOR_EACH (tally, &profile->tallies) {
        struct waiter key = {.run = tally->run, .thread = tally->thread};
        if (tally->amount.waiting == 0 ||
            profile->stacks.items[tally->stack].flags & SAMPLE_RUNNABLE)
            continue;
        profile_frames(profile, tally->stack, &frames);
        FOR_EACH (frame, &frames) {
            if (function_of(profile, *frame)->kind == FUNCTION_MARKER)
                continue;
            const uint32_t row = pairing_row(pairing, side, *frame);
            key.call = key.row ? key.row : row;
            key.row = row;
            if (!is_library[profile->frames.items[*frame].function])
                break;
        }
        const uint32_t id = table_intern(&waiters, &key, thread);
        waiters.items[id].value += tally->amount.value;
    }
    array_free(&frames);
    free(is_library);
    return waiters;
}

static void add_side(wait_table *waits, const struct pairing *pairing, enum side side,
                     const struct run_side *runs)
{
    waiter_table waiters = waiters_of(pairing, side), longest = {0};

    FOR_EACH (waiter, &waiters) {
        const uint32_t id = table_intern(&longest, waiter, run);
        longest.items[id].value = fmax(longest.items[id].value, waiter->value);
    }
    FOR_EACH (waiter, &longest) {
        const struct wait key = {.row = waiter->row, .call = waiter->call};
        const uint32_t id = table_intern(waits, &key, call);
        struct shift *shift = &waits->items[id].longest;
        if (runs->batch_of_run[waiter->run] != NO_BATCH)
            *(side == BEFORE ? &shift->before : &shift->after) += waiter->value / runs->count;
    }
    table_free(&waiters);
    table_free(&longest);
}

static int largest_first(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ORDER(fabs(shift_change(((const struct wait *)b)->longest)),
                 fabs(shift_change(((const struct wait *)a)->longest)));
}

wait_array waits_of(const struct pairing *pairing, const struct run_times *runs,
                    double elapsed_change)
{
    wait_table all = {0};
    wait_array waits = {0};

    add_side(&all, pairing, BEFORE, &runs->sides[BEFORE]);
    add_side(&all, pairing, AFTER, &runs->sides[AFTER]);
    array_sort(&all, largest_first, NULL);
    FOR_EACH (wait, &all) {
        if (wait->row && shift_change(wait->longest) / elapsed_change >= NOTABLE_PART &&
            waits.count < MOST_WAITS)
            array_push(&waits, *wait);
    }
    table_free(&all);
    return waits;
}
