/* A page's samples, in lanes: one for each thread, or for some runs of a side of a diff. The lanes
 * share their tables of weights and labels. scripts/data.js describes what is written. */
#ifndef HTML_PAGE_LANES_H
#define HTML_PAGE_LANES_H

#include "html/page_code.h"
#include "html/page_numbers.h"

enum { NS_PER_TICK = 1000 };

/* All zeros is an empty one. */
struct lane {
    page_numbers samples, labels;
    uint64_t last_tick;
    bool has_labels;
};

/* Samples have few distinct weights, so each names its own by an index. */
struct lane_weight {
    double value, count;
    float variance; /* as a fraction of what a sample of time would have */
    bool is_in_step;
};

struct lane_label_set {
    uint32_t head; /* in the profile */
};

/* All zeros but for `code` is a new one. */
struct lane_tables {
    struct page_code *code;
    TABLE(struct lane_weight) weights;
    TABLE(struct lane_label_set) label_sets;
};

/* A lane's samples must come in order of time. */
void lane_add(struct lane *lane, struct lane_tables *tables, const struct profile *profile,
              const struct sample *sample);

/* Writes the members "samples" and "labels", and frees the lane. */
void lane_put(struct lane *lane, struct json_writer *json);

/* Writes the members "weights", "labelSets" and "labels", and frees the tables. `profile` is the
 * one whose samples had labels. */
void lane_tables_put(struct lane_tables *tables, struct json_writer *json,
                     const struct profile *profile);

#endif
