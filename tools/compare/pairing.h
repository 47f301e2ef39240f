/* Gives the functions of two profiles one numbering: a row for each function. */
#ifndef COMPARE_PAIRING_H
#define COMPARE_PAIRING_H

#include "compare/change.h"
#include "compare/noise.h"

/* A binary whose functions cannot be matched with the other side's. */
struct blind_spot {
    enum side side;
    const struct module *module; /* it has lost its names, or else is stripped and was rebuilt */
};

struct pairing {
    const struct profile *profiles[SIDES];
    uint32_t *row_of_function[SIDES];
    change_array rows;
    ARRAY(struct blind_spot) blind_spots;
};

struct pairing pairing_of(const struct profile *before, const struct profile *after);
void pairing_free(struct pairing *pairing);

static inline uint32_t pairing_row(const struct pairing *pairing, enum side side, uint32_t frame)
{
    return pairing->row_of_function[side][pairing->profiles[side]->frames.items[frame].function];
}

/* A series for each row and measure, with no room for the places that no tally has. */
struct histories {
    struct series whole, part;
    struct history *rows;
    double *values;
};

/* In place of a run's batch, for one that is to be left out. */
enum { NO_BATCH = -1 };

/* A series has a place for each batch of runs, or for each slice if `batch_of_run` is NULL. */
struct histories pairing_histories(const struct pairing *pairing, enum side side,
                                   const int *batch_of_run);
void histories_free(struct histories *histories);

/* The result is good until the next call. */
const struct series *histories_get(struct histories *histories, size_t row, enum measure measure);

#endif
