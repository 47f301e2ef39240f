/* Turns a pprof file's mappings, locations and functions into the model's. */
#ifndef IMPORT_PPROF_CODE_H
#define IMPORT_PPROF_CODE_H

#include "import/foreign/pprof_file.h"

/* A name, and the first of the file's functions that has it and says where it starts. */
struct pprof_start {
    const char *name;
    const char *file;
    uint32_t line;
};

/* One of the model's functions. pprof has one for each file that its lines are in. */
struct pprof_function {
    const char *name;
    const char *module;
    const char *file; /* NULL if no start is known */
    uint32_t line;
    uint32_t in_model;
};

/* Set `file` and leave the rest zero. */
struct pprof_code {
    struct pprof_file *file;
    TABLE(struct pprof_start) starts;
    TABLE(struct pprof_function) functions;
    ARRAY(struct bytes) lines; /* scratch */
};

/* Call it once the file is read. */
void pprof_code_start(struct pprof_code *code);

/* The model's location for one of the file's ids. Adds its frames to `depth`. */
uint32_t pprof_location(struct pprof_code *code, uint64_t id, size_t *depth);

void pprof_code_free(struct pprof_code *code);

#endif
