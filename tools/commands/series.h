/* A series is the runs of one command, recorded into a folder as run-1.prof, run-2.prof and so on.
 * Call child_hold_signals before the first. */
#ifndef COMMANDS_SERIES_H
#define COMMANDS_SERIES_H

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

#include "commands/backend.h"
#include "commands/command.h"

enum { MOST_RUNS = 10000 };

/* --warmup, --prepare and --ignore-failure. */
extern const struct option series_options[];

struct run_series {
    const char *title; /* for messages */
    const char *folder;
    struct backend backend;
    const text_array *words; /* with a NULL after its end */
    bool is_quiet;           /* a run's stdout is thrown away, and its stderr shown if it fails */

    int warmups;
    const char *preparation; /* or NULL */
    bool ignores_failure;

    char draft[PATH_MAX]; /* where the runs go: `folder`, unless that has an older series */
    off_t input_offset;
    int count; /* of the runs so far */
};

/* Reads series_options for one of `count` commands, which may each have a --prepare. */
bool series_parse(struct run_series *series, const struct arguments *arguments, size_t index,
                  size_t count);

bool series_begin(struct run_series *series);

/* Each gives 0, or complains and gives the wait status that stops the series. */
int series_warm_up(struct run_series *series);
int series_record(struct run_series *series);

/* Puts a complete series in the place of the older one, which moves to the folder `previous`. */
bool series_end(struct run_series *series, bool is_complete);

#endif
