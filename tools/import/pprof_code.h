/* Turns a pprof file's mappings, locations and functions into the model's. */
#ifndef IMPORT_PPROF_CODE_H
#define IMPORT_PPROF_CODE_H

#include "import/pprof_file.h"

/* pprof has a function for each file that a function's lines are in. The model has one. */
struct pprof_function {
    const char *name;
    const char *module;
    uint32_t line;
    uint32_t in_model;
};

/* Set `file` and leave the rest zero. */
struct pprof_code {
    struct pprof_file *file;
    TABLE(struct pprof_function) functions;
    ARRAY(struct bytes) lines; /* scratch */
};

/* The model's location for one of the file's ids. Adds its frames to `depth`. */
uint32_t pprof_location(struct pprof_code *code, uint64_t id, size_t *depth);

void pprof_code_free(struct pprof_code *code);

#endif
