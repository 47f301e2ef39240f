/* What one chunk says of its process, for native_chunk.c. */
#ifndef IMPORT_NATIVE_PROCESS_H
#define IMPORT_NATIVE_PROCESS_H

#include "model/profile.h"

/* Set `profile` and `id`, and the rest as the chunk's records come. */
struct native_process {
    struct profile *profile;
    uint32_t id;
    struct process_record record; /* set by native_process_describe */
    struct span_record span;
    double sampled_ns;
    bool has_ending;
    struct end_record ending;
};

static inline struct metric native_clock(const struct process_record *record)
{
    return metric_of(record->mode == MODE_WALL ? METRIC_WALL : METRIC_CPU,
                     (double)record->interval_ns);
}

/* Gives the process its names, which its samples need. */
void native_process_describe(struct native_process *chunk, const struct process_record *record);

void native_process_add_child(const struct native_process *chunk,
                              const struct child_record *record);

/* Adds the rest to the process. The chunk's contents must still be there. */
void native_process_end_chunk(const struct native_process *chunk);

#endif
