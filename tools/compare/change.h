/* The words of a comparison: two sides, and how a figure moved between them. */
#ifndef COMPARE_CHANGE_H
#define COMPARE_CHANGE_H

#include <math.h>

#include "model/profile.h"

enum side { BEFORE, AFTER, SIDES };

static inline const char *side_name(enum side side)
{
    return side == BEFORE ? "before" : "after";
}

/* A share in percent, or the value of one run. */
struct shift {
    double before, after;
    double noise; /* the largest difference that chance would explain */
};

static inline double shift_on(struct shift shift, enum side side)
{
    return side == BEFORE ? shift.before : shift.after;
}

static inline double shift_change(struct shift shift)
{
    return shift.after - shift.before;
}

/* Infinite for something that is new. */
static inline double shift_percent(struct shift shift)
{
    return shift.after == shift.before ? 0 : 100 * shift_change(shift) / shift.before;
}

static inline bool shift_is_real(struct shift shift)
{
    return fabs(shift_change(shift)) > shift.noise;
}

enum measure { MEASURE_TOTAL, MEASURE_SELF, MEASURES };

/* One function, on either side or both. */
struct change {
    const struct function *function; /* as it is after, if it is there */
    bool is_unmatched; /* the other side may have it by another name, so its noise covers all */
    struct shift shares[MEASURES];
    struct shift times[MEASURES];
};

typedef ARRAY(struct change) change_array;

#endif
