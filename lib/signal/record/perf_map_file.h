/* The file /tmp/perf-PID.map itself; perf_map.h reads it. Signal-safe, from any thread. */
#ifndef RECORD_PERF_MAP_FILE_H
#define RECORD_PERF_MAP_FILE_H

#include <stdbool.h>
#include <stdint.h>

enum { PERF_MAP_PATH_BYTES = 64 };

/* Returns `path`. */
const char *perf_map_file_path(uint64_t pid, char path[PERF_MAP_PATH_BYTES]);

bool perf_map_file_exists(uint64_t pid);

/* Makes an empty map, for a runtime that writes one only because we ask, or returns false. */
bool perf_map_file_create(void);

/* At the end of the process: removes a map that was made that way. */
void perf_map_file_remove(void);

#endif
