/* What the fuzz targets share. */
#ifndef FUZZ_EXERCISE_H
#define FUZZ_EXERCISE_H

#include "import/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Reads the bytes as a file and, if that works, shows them in each view. It opens no binary. */
void exercise(const struct importer *importer, struct bytes file);

#endif
