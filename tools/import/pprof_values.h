/* A pprof sample has a value of each of the file's types. This chooses which to read, and how. */
#ifndef IMPORT_PPROF_VALUES_H
#define IMPORT_PPROF_VALUES_H

#include "import/pprof_file.h"

/* Marks the warning that a file is not of CPU time. */
#define PPROF_NOT_CPU ", not CPU time, and the figures are of that"

struct pprof_values {
    long weight_column, count_column; /* the second is -1 if there is none */
    double ns_per_unit;
    double ns_per_sample; /* for a file with no column of counts; 0 if not known */
};

/* Also tells the profile what it measures. Fails the file if it lacks the value that is wanted. */
struct pprof_values pprof_values_choose(struct pprof_file *file);

#endif
