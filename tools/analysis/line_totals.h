/* Time by line of source. */
#ifndef ANALYSIS_LINE_TOTALS_H
#define ANALYSIS_LINE_TOTALS_H

#include "model/profile.h"

struct line_total {
    const char *file;
    uint32_t function;
    uint32_t line; /* 0 if it is not known */
    struct amount self;
    struct amount total; /* with all that the line calls; a stack counts once */
    const struct tally *last_counted;
};

typedef TABLE(struct line_total) line_totals;

/* The lines of the chosen functions (a flag for each function), and of other functions where they
 * are inlined into those. They are in order of function, file and line, the chosen ones first.
 * The caller frees the result with table_free. */
line_totals line_totals_of(const struct profile *profile, const bool *chosen);

/* Whether the frame is of a chosen function, or is inlined into one. */
bool frame_is_within(const struct profile *profile, uint32_t frame, const bool *chosen);

#endif
