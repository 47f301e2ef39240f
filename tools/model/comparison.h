/* How each function's share differs between two profiles, and whether that is more than noise.
 * docs/margins.md has the reasoning. */
#ifndef MODEL_COMPARISON_H
#define MODEL_COMPARISON_H

#include "model/profile.h"

/* In percent, or percentage points. */
struct shift {
    double before, after;
    double noise; /* the largest difference that chance would explain */
};

static inline double shift_points(struct shift shift)
{
    return shift.after - shift.before;
}

static inline bool shift_is_real(struct shift shift)
{
    return shift_points(shift) > shift.noise || -shift_points(shift) > shift.noise;
}

enum measure { MEASURE_TOTAL, MEASURE_SELF, MEASURES };

/* Functions are matched by name alone, since a rebuild can change their file and their module. */
struct change {
    const char *name;
    const struct function *function; /* one that has the name, in either profile */
    struct shift shifts[MEASURES];
};

typedef ARRAY(struct change) change_array;

/* Both profiles must have samples, and KEEP_SLICES. The caller frees the result. */
change_array compare_profiles(const struct profile *before, const struct profile *after);

/* Puts the largest change in the measure first, whether up or down. */
void changes_sort(change_array *changes, enum measure measure);

#endif
