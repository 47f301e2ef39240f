/* Writes a finished profile in other tools' formats. Each is a file here and a row in export.c. */
#ifndef EXPORT_EXPORT_H
#define EXPORT_EXPORT_H

#include <stdio.h>

#include "model/profile.h"

struct exporter {
    const char *name;
    const char *files; /* a pattern for the names that mean this format */
    unsigned keep;     /* the enum keep that it needs */
    bool is_binary;    /* and so not for a terminal */
    /* The caller checks `out` for errors. */
    bool (*write)(const struct profile *profile, FILE *out);
};

extern const struct exporter folded_exporter, pprof_exporter, cpuprofile_exporter, svg_exporter;

/* All of them, then NULL. */
extern const struct exporter *const exporters[];

/* Complains and gives NULL if there is none of that name. */
const struct exporter *exporter_find(const char *name);

/* The one that a file's name means, or NULL. */
const struct exporter *exporter_for_file(const char *path);

#endif
