/* Follows a jit-PID.dump, where LLVM's JIT, Julia and others describe the code that they generate.
 * The format is that of perf's jitdump-specification.txt. Signal-safe; one caller at a time. */
#ifndef RECORD_JITDUMP_H
#define RECORD_JITDUMP_H

#include "signal/record/perf_map.h"

enum { JITDUMP_PATH_BYTES = 1024 };

struct jitdump {
    char path[JITDUMP_PATH_BYTES]; /* empty until one is found */
    uint64_t pid;                  /* in its name */
    uint64_t offset;               /* of the first record that has not been read */
    uint64_t size_read;            /* the file's, when there was last nothing more to read */
};

/* A runtime announces its dump by mapping it. Turns to that of the calling process, or else to one
 * that it has inherited. */
void jitdump_find(struct jitdump *dump);

bool jitdump_has_news(const struct jitdump *dump);

/* Visits the functions that are new. It may leave some for later, as perf_map_read does. */
void jitdump_read(struct jitdump *dump, perf_map_visit *visit, void *owner);

#endif
