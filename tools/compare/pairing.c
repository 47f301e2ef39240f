#include "compare/pairing.h"

#include <string.h>

#include "base/text.h"
#include "compare/matching.h"

static void add_rows(struct pairing *pairing, enum side side, const struct match *matches)
{
    const struct profile *profile = pairing->profiles[side];
    uint32_t *rows = pairing->row_of_function[side] =
        allocate(profile->functions.count, sizeof *rows);

    for (size_t id = 0; id < profile->functions.count; id++) {
        const bool has_row = side == BEFORE && matches[id].partner != NOT_FOUND;
        rows[id] = has_row ? pairing->row_of_function[AFTER][matches[id].partner]
                           : (uint32_t)pairing->rows.count;
        if (!has_row)
            array_push(&pairing->rows, (struct change){.function = &profile->functions.items[id],
                                                       .is_unmatched = matches[id].is_doubtful});
    }
}

static bool is_same_build(const struct module *a, const struct module *b)
{
    return strcmp(a->build_id, b->build_id) == 0 && a->file_size == b->file_size &&
           a->checksum == b->checksum && a->modified_s == b->modified_s;
}

static bool has_other_build(const struct profile *profile, const struct module *module)
{
    bool has_namesake = false;

    FOR_EACH (other, &profile->modules) {
        if (strcmp(text_base_name(other->path), text_base_name(module->path)) != 0)
            continue;
        if (is_same_build(other, module))
            return false;
        has_namesake = true;
    }
    return has_namesake;
}

/* Flags the rows of a binary's functions, all or only those with no symbol. Says if it has any. */
static bool unmatch_module(struct pairing *pairing, enum side side, const struct module *module)
{
    const struct profile *profile = pairing->profiles[side];
    const char *name = text_base_name(module->path);
    bool has_any = false;

    for (size_t id = 0; pairing->rows.items && id < profile->functions.count; id++) {
        const struct function *function = &profile->functions.items[id];
        if ((module->has_lost_names || function->kind == FUNCTION_UNNAMED) &&
            strcmp(function->binary, name) == 0)
            has_any = pairing->rows.items[pairing->row_of_function[side][id]].is_unmatched = true;
    }
    return has_any;
}

static bool has_names_of(const struct profile *profile, const char *module_name)
{
    FOR_EACH (module, &profile->modules) {
        if (!module->has_lost_names && strcmp(text_base_name(module->path), module_name) == 0)
            return true;
    }
    return false;
}

/* What only the other side has may be in the nameless binary, whatever that is called there. */
static void unmatch_strangers(struct pairing *pairing, enum side blind)
{
    bool *is_known = allocate(pairing->rows.count, sizeof *is_known);

    for (size_t id = 0; id < pairing->profiles[blind]->functions.count; id++)
        is_known[pairing->row_of_function[blind][id]] = true;
    FOR_EACH (row, &pairing->rows)
        row->is_unmatched |= !is_known[row - pairing->rows.items] &&
                             row->function->kind != FUNCTION_MARKER &&
                             !has_names_of(pairing->profiles[blind], row->function->binary);
    free(is_known);
}

static void find_blind_spots(struct pairing *pairing, enum side side)
{
    bool has_lost_names = false;

    FOR_EACH (module, &pairing->profiles[side]->modules) {
        /* Another kernel's vDSO is always gone, and is never what was changed. */
        const bool is_lost = module->has_lost_names && module->path[0] != '[';
        if (module->has_lost_names)
            unmatch_module(pairing, !side, module);
        else if (!has_other_build(pairing->profiles[!side], module))
            continue;
        if (unmatch_module(pairing, side, module) && (is_lost || !module->has_lost_names))
            array_push(&pairing->blind_spots, (struct blind_spot){side, module});
        has_lost_names |= is_lost;
    }
    if (has_lost_names)
        unmatch_strangers(pairing, side);
}

struct pairing pairing_of(const struct profile *before, const struct profile *after)
{
    struct pairing pairing = {.profiles = {before, after}};
    struct match *matches[SIDES];

    match_functions(pairing.profiles, matches);
    add_rows(&pairing, AFTER, matches[AFTER]);
    add_rows(&pairing, BEFORE, matches[BEFORE]);
    free(matches[BEFORE]);
    free(matches[AFTER]);
    find_blind_spots(&pairing, BEFORE);
    find_blind_spots(&pairing, AFTER);
    return pairing;
}

void pairing_free(struct pairing *pairing)
{
    free(pairing->row_of_function[BEFORE]);
    free(pairing->row_of_function[AFTER]);
    array_free(&pairing->rows);
    array_free(&pairing->blind_spots);
}

struct history {
    struct amount sums[MEASURES];
    const struct tally *last_counted; /* so that recursion counts once */
};

static int place_of(const struct tally *tally, const int *batch_of_run)
{
    return batch_of_run ? batch_of_run[tally->run] : (int)tally->slice;
}

static double *values_of(const struct histories *histories, size_t row, enum measure measure)
{
    return &histories->values[(row * MEASURES + measure) * histories->whole.places];
}

static void add_to_history(struct histories *histories, size_t row, enum measure measure, int place,
                           struct amount amount)
{
    values_of(histories, row, measure)[place] += amount.value;
    amount_add(&histories->rows[row].sums[measure], amount);
}

struct histories pairing_histories(const struct pairing *pairing, enum side side,
                                   const int *batch_of_run)
{
    const struct profile *profile = pairing->profiles[side];
    struct histories histories = {.rows = allocate(pairing->rows.count, sizeof *histories.rows)};
    id_array frames = {0};

    FOR_EACH (tally, &profile->tallies) {
        if (place_of(tally, batch_of_run) != NO_BATCH)
            series_add(&histories.whole, place_of(tally, batch_of_run), tally->amount);
    }
    histories.values =
        allocate(pairing->rows.count * MEASURES * histories.whole.places, sizeof(double));
    FOR_EACH (tally, &profile->tallies) {
        const int place = place_of(tally, batch_of_run);
        if (place == NO_BATCH)
            continue;
        profile_frames(profile, tally->stack, &frames);
        FOR_EACH (frame, &frames) {
            const uint32_t row = pairing_row(pairing, side, *frame);
            if (frame == frames.items)
                add_to_history(&histories, row, MEASURE_SELF, place, tally->amount);
            if (histories.rows[row].last_counted != tally)
                add_to_history(&histories, row, MEASURE_TOTAL, place, tally->amount);
            histories.rows[row].last_counted = tally;
        }
    }
    array_free(&frames);
    return histories;
}

const struct series *histories_get(struct histories *histories, size_t row, enum measure measure)
{
    struct series *part = &histories->part;

    part->places = histories->whole.places;
    part->sum = histories->rows[row].sums[measure];
    memcpy(part->value, values_of(histories, row, measure), part->places * sizeof(double));
    return part;
}

void histories_free(struct histories *histories)
{
    free(histories->rows);
    free(histories->values);
}
