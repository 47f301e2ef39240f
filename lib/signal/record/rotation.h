/* Which files belong to a run: their names, and which are old enough to delete. Every process of
 * the run works this out for itself, from the plan and the time. Signal-safe. */
#ifndef RECORD_ROTATION_H
#define RECORD_ROTATION_H

#include <limits.h>

#include "format/chunk.h"
#include "format/sink.h"

struct output_plan {
    uint32_t run;
    uint64_t start_s;   /* when the run began */
    uint64_t rotate_ns; /* a period's length, or 0 for one file */
    uint64_t keep;      /* how many files, or 0 for all */
    bool handed_down;   /* the descriptor stays open across exec */
    const char *path;   /* lasts until the next plan */
};

uint64_t rotation_period_start(const struct output_plan *plan, uint64_t period);

/* The plan's path; with rotation, the period's start comes before its ".prof". */
void rotation_name(const struct output_plan *plan, uint64_t period, struct sink *name);

enum file_owner {
    OWNED_BY_NOBODY, /* missing, empty, unreadable or not a regular file */
    OWNED_BY_THIS_RUN,
    OWNED_BY_OTHER_RUN, /* or not a profile at all */
};

enum file_owner rotation_owner_of(const char *path, uint32_t run);

/* Renames the file to NAME.old. Returns 0 or an error number. */
int rotation_set_aside(const char *path);

bool rotation_read_header(int number, uint64_t offset, struct chunk_header *header);

/* Deletes this run's files but for the newest plan->keep, of which `period` is the newest. */
void rotation_prune(const struct output_plan *plan, uint64_t period);

#endif
