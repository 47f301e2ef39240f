#include "compare/causes.h"

#include "model/own_code.h"

/* Two functions on a stack explain the same change if their scores are this near. */
static const double TIE = 0.8;

/* A caller is no cause if it changed by less, in proportion, than this much of what changed in it,
 * nor if it holds this much of the run, as main does. */
static const double UNDILUTED = 0.85, NEARLY_ALL = 0.97;

/* Nor is a function, once other causes have taken this much of its change. */
static const double EXPLAINED = 0.5;

enum { MOST_CAUSES = 12 };

/* The time of one run that no cause has taken yet, with the drift added to that before. */
struct open_time {
    double value[SIDES];
};

struct open_row {
    struct open_time measures[MEASURES];
    const double *last_counted;
};

struct search {
    const struct pairing *pairing;
    double drift, wholes[SIDES];
    double *open_stacks[SIDES];
    bool *is_library[SIDES];
    struct open_row *rows;
    id_array frames;
};

static double change_in(struct open_time time)
{
    return time.value[AFTER] - time.value[BEFORE];
}

static double proportion_of(struct open_time time)
{
    return change_in(time) == 0 ? 0 : change_in(time) / (time.value[BEFORE] + time.value[AFTER]);
}

/* As chi-squared: high for a function that holds much of the change and little else. */
static double score_of(struct open_time time)
{
    return change_in(time) * proportion_of(time);
}

static void open_side(struct search *search, enum side side, const struct run_side *runs)
{
    const struct profile *profile = search->pairing->profiles[side];

    search->open_stacks[side] = allocate(profile->stacks.count, sizeof(double));
    search->is_library[side] = library_functions(profile);
    FOR_EACH (tally, &profile->tallies) {
        if (runs->batch_of_run[tally->run] == NO_BATCH)
            continue;
        const double running = tally->amount.value - tally->amount.waiting;
        const double value =
            (tally->amount.waiting + running * (side == BEFORE ? search->drift : 1)) / runs->count;
        search->open_stacks[side][tally->stack] += value;
        search->wholes[side] += value;
    }
}

/* Adds a stack's time to its rows, or with a sign of -1 takes it back. */
static void count_stack(struct search *search, enum side side, uint32_t stack, double sign)
{
    const double *value = &search->open_stacks[side][stack];

    profile_frames(search->pairing->profiles[side], stack, &search->frames);
    FOR_EACH (frame, &search->frames)
        search->rows[pairing_row(search->pairing, side, *frame)].last_counted = NULL;
    FOR_EACH (frame, &search->frames) {
        struct open_row *row = &search->rows[pairing_row(search->pairing, side, *frame)];
        if (frame == search->frames.items)
            row->measures[MEASURE_SELF].value[side] += sign * *value;
        if (row->last_counted != value)
            row->measures[MEASURE_TOTAL].value[side] += sign * *value;
        row->last_counted = value;
    }
}

static struct open_time time_of(const struct search *search, struct cause cause)
{
    return search->rows[cause.row].measures[cause.measure];
}

static bool is_candidate(const struct search *search, struct cause cause)
{
    const struct shift shift = search->pairing->rows.items[cause.row].times[cause.measure];
    const struct open_time time = time_of(search, cause);
    const double whole_change =
        fmin(fabs(shift_change(shift)), fabs(shift.after - shift.before * search->drift));

    return shift_is_real(shift) && change_in(time) * shift_change(shift) > 0 &&
           fabs(change_in(time)) > (1 - EXPLAINED) * whole_change &&
           (cause.measure == MEASURE_SELF ||
            time.value[BEFORE] < NEARLY_ALL * search->wholes[BEFORE] ||
            time.value[AFTER] < NEARLY_ALL * search->wholes[AFTER]);
}

/* Gives a cause with no time if there is none. */
static struct cause best_by(const struct search *search, enum measure measure,
                            double least_proportion)
{
    struct cause best = {0};
    double best_score = 0;

    for (struct cause cause = {.measure = measure}; cause.row < search->pairing->rows.count;
         cause.row++) {
        const struct open_time time = time_of(search, cause);
        if (score_of(time) > best_score && fabs(proportion_of(time)) >= least_proportion &&
            is_candidate(search, cause)) {
            best = (struct cause){cause.row, measure, change_in(time)};
            best_score = score_of(time);
        }
    }
    return best;
}

/* A flag for each stack of a side: whether its time is the cause's. The caller frees it. */
static bool *stacks_of(const struct search *search, enum side side, struct cause cause)
{
    const struct profile *profile = search->pairing->profiles[side];
    bool *flags = allocate(profile->stacks.count, sizeof *flags);

    for (uint32_t id = 1; id < profile->stacks.count; id++) {
        uint32_t frame = leaf_of(profile, id);
        flags[id] = pairing_row(search->pairing, side, frame) == cause.row;
        if (cause.measure == MEASURE_SELF)
            continue;
        flags[id] |= flags[profile->stacks.items[id].caller];
        for (; frame; frame = profile->frames.items[frame].inlined_into)
            flags[id] |= pairing_row(search->pairing, side, frame) == cause.row;
    }
    return flags;
}

static uint32_t heaviest_stack(const struct search *search, enum side side, struct cause cause)
{
    const double *open = search->open_stacks[side];
    bool *flags = stacks_of(search, side, cause);
    uint32_t heaviest = 0;

    for (uint32_t id = 1; id < search->pairing->profiles[side]->stacks.count; id++) {
        if (flags[id] && open[id] > open[heaviest])
            heaviest = id;
    }
    free(flags);
    return heaviest;
}

/* Of the functions that explain the same change, the one to name is the user's own, and the
 * deepest that is a call of its own, and not what was inlined into it. */
static struct cause best_to_name(struct search *search, struct cause found)
{
    const enum side side = found.value > 0 ? AFTER : BEFORE;
    const struct profile *profile = search->pairing->profiles[side];
    const double least_score = TIE * score_of(time_of(search, found));
    struct cause best = found;
    int best_rank = -1;
    bool is_in_same_call = false;

    profile_frames(profile, heaviest_stack(search, side, found), &search->frames);
    FOR_EACH (id, &search->frames) {
        const struct frame *frame = &profile->frames.items[*id];
        struct cause cause = {pairing_row(search->pairing, side, *id), MEASURE_TOTAL, 0};
        const int rank = function_of(profile, *id)->kind == FUNCTION_MARKER ? 0
                         : search->is_library[side][frame->function]        ? 1
                                                                            : 2;
        cause.value = change_in(time_of(search, cause));
        const bool ties = cause.value * found.value > 0 &&
                          score_of(time_of(search, cause)) >= least_score &&
                          is_candidate(search, cause);
        if (!ties && cause.row == found.row)
            cause = found;
        if ((ties || cause.row == found.row) && rank + is_in_same_call > best_rank) {
            best = cause;
            best_rank = rank;
            is_in_same_call = true;
        }
        is_in_same_call &= frame->inlined_into != 0;
    }
    return best;
}

static struct cause next_cause(struct search *search)
{
    const struct cause leaf = best_by(search, MEASURE_SELF, 0);
    const struct open_time time = leaf.value != 0 ? time_of(search, leaf) : (struct open_time){0};
    const struct cause call = best_by(search, MEASURE_TOTAL, UNDILUTED * fabs(proportion_of(time)));
    const struct cause found =
        call.value != 0 && score_of(time_of(search, call)) > score_of(time) ? call : leaf;

    return found.value != 0 ? best_to_name(search, found) : found;
}

static void close_stacks(struct search *search, enum side side, struct cause cause)
{
    bool *flags = stacks_of(search, side, cause);

    for (uint32_t id = 1; id < search->pairing->profiles[side]->stacks.count; id++) {
        if (flags[id] && search->open_stacks[side][id] > 0) {
            count_stack(search, side, id, -1);
            search->open_stacks[side][id] = 0;
        }
    }
    free(flags);
}

static int largest_first(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ORDER(fabs(((const struct cause *)b)->value), fabs(((const struct cause *)a)->value));
}

cause_array causes_of(const struct pairing *pairing, const struct run_times *runs,
                      struct drift drift)
{
    struct search search = {.pairing = pairing,
                            .drift = drift.factor,
                            .rows = allocate(pairing->rows.count, sizeof(struct open_row))};
    cause_array causes = {0};

    for (enum side side = BEFORE; side < SIDES; side++) {
        open_side(&search, side, &runs->sides[side]);
        for (uint32_t id = 1; id < pairing->profiles[side]->stacks.count; id++) {
            if (search.open_stacks[side][id] > 0)
                count_stack(&search, side, id, 1);
        }
    }
    for (struct cause cause;
         causes.count < MOST_CAUSES && (cause = next_cause(&search)).value != 0;) {
        array_push(&causes, cause);
        close_stacks(&search, BEFORE, cause);
        close_stacks(&search, AFTER, cause);
    }
    for (enum side side = BEFORE; side < SIDES; side++) {
        free(search.open_stacks[side]);
        free(search.is_library[side]);
    }
    free(search.rows);
    array_free(&search.frames);
    array_sort(&causes, largest_first, NULL);
    return causes;
}
