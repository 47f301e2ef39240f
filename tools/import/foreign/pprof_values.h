/* A pprof sample has a value of each of the file's types. This chooses which to read, and how. */
#ifndef IMPORT_PPROF_VALUES_H
#define IMPORT_PPROF_VALUES_H

#include "import/foreign/pprof_file.h"

struct pprof_values {
    long weight_column;
    double scale; /* from that column to the metric's unit */

    /* How many observations a sample stands for: no more than either column says, and else one. */
    long count_column, period_column; /* -1 if there is none */
    double period;                    /* in the unit of that column */
};

/* Also tells the profile what it measures. Fails the file if it lacks the value that is wanted. */
struct pprof_values pprof_values_choose(struct pprof_file *file);

#endif
