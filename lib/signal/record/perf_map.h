/* Follows /tmp/perf-PID.map, where Node.js and other runtimes name the code that they
 * generate, so that the names can go into the profile. Signal-safe; one caller at a time. */
#ifndef RECORD_PERF_MAP_H
#define RECORD_PERF_MAP_H

#include "format/records.h"

/* As the library loads. */
void perf_map_follow(void);

/* Reads on from the start again. */
void perf_map_rewind(void);

/* The next line that is new, which lasts until the next call; or false for now. All the lines of a
 * map that was rewritten are new. */
bool perf_map_next(struct code_record *code);

#endif
