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

/* Names the period's file, and moves what must not be added to out of its way. Returns 0 or an
 * error number. */
int rotation_claim(const struct output_plan *plan, uint64_t period, struct sink *name);

/* Opens what was claimed, at the lowest number. Gives that, or minus an error number. */
long rotation_open(const struct output_plan *plan, const char *path);

bool rotation_read_header(int number, uint64_t offset, struct chunk_header *header);

#define OUTPUT_UNCOUNTED UINT64_MAX

uint64_t rotation_count_samples(int number);

/* Deletes this run's files but for the newest plan->keep, of which `period` is the newest. */
void rotation_prune(const struct output_plan *plan, uint64_t period);

#endif
