#include "analysis/line_totals.h"

#include <string.h>

bool frame_is_within(const struct profile *profile, uint32_t frame, const bool *chosen)
{
    while (frame && !chosen[profile->frames.items[frame].function])
        frame = profile->frames.items[frame].inlined_into;
    return frame != 0;
}

static int in_reading_order(const void *a, const void *b, void *flags)
{
    const struct line_total *first = a, *second = b;
    const bool *chosen = flags;

    if (chosen[first->function] != chosen[second->function])
        return ORDER(chosen[second->function], chosen[first->function]);
    if (first->function != second->function)
        return ORDER(first->function, second->function);
    return first->file != second->file ? strcmp(first->file, second->file)
                                       : ORDER(first->line, second->line);
}

line_totals line_totals_of(const struct profile *profile, const bool *chosen)
{
    line_totals lines = {0};
    id_array frames = {0};

    FOR_EACH (tally, &profile->tallies) {
        profile_frames(profile, tally->stack, &frames);
        FOR_EACH (id, &frames) {
            if (!frame_is_within(profile, *id, chosen))
                continue;
            const struct frame *frame = &profile->frames.items[*id];
            const struct line_total key = {frame->file, frame->function, .line = frame->line};
            const uint32_t found = table_intern(&lines, &key, line);
            struct line_total *line = &lines.items[found];
            if (id == frames.items)
                amount_add(&line->self, tally->amount);
            if (line->last_counted != tally)
                amount_add(&line->total, tally->amount);
            line->last_counted = tally;
        }
    }
    array_free(&frames);
    array_sort(&lines, in_reading_order, (void *)chosen);
    return lines;
}
