/* What the fuzz targets share. */
#ifndef FUZZ_EXERCISE_H
#define FUZZ_EXERCISE_H

#include "fuzz/support/target.h"
#include "import/import.h"

/* Reads the bytes as a file and, if that works, shows them in each view. It opens no binary. */
void exercise(const struct importer *importer, struct bytes file);

#endif
