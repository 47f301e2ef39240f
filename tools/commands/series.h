/* A series is the runs of one command, recorded into a folder as run-1.prof, run-2.prof and so on.
 * Call child_hold_signals before the first. */
#ifndef COMMANDS_SERIES_H
#define COMMANDS_SERIES_H

#include <stdio.h>
#include <sys/types.h>

#include "commands/command.h"
#include "commands/way.h"

enum { MOST_RUNS = 10000 };

struct run_series {
    const char *folder;
    struct way way;
    const text_array *words; /* with a NULL after its end */
    FILE *errors; /* if not NULL, it takes each run's stderr, and stdout is thrown away */
    off_t input_offset;
    int count; /* of the runs so far */
};

/* Makes the folder, and renames the runs of an earlier series in it to *.old. */
bool series_begin(struct run_series *series);

/* Records one more run, and gives its wait status. */
int series_record(struct run_series *series);

/* Puts the binaries that the last run used in the store, before another run can rebuild them.
 * Fails if that run left no profile. */
bool series_store_binaries(const struct run_series *series);

/* Says that the last run failed, and how. */
void series_complain(const struct run_series *series, const char *command, int wait_status);

#endif
