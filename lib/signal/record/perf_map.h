/* Follows a /tmp/perf-PID.map, where Node.js and other runtimes name the code that they generate.
 * For the library and the recorder alike. Signal-safe; one caller at a time, for all maps. */
#ifndef RECORD_PERF_MAP_H
#define RECORD_PERF_MAP_H

#include <sys/types.h>

#include "format/records.h"

enum { PERF_MAP_PATH_BYTES = 64 };

#define PERF_MAP_OWN_USER ((uid_t)-1) /* whichever the process has at the time */

/* The caller sets the first four. Anyone can write to /tmp, and a pid's earlier owner may have left
 * a map there, so a file that is older, or neither that user's nor root's, is ignored. */
struct perf_map {
    int folder; /* or AT_FDCWD */
    char path[PERF_MAP_PATH_BYTES];
    uid_t user; /* or PERF_MAP_OWN_USER */
    uint64_t not_before_s;

    uint64_t offset;                   /* of the first line that has not been read */
    uint64_t overlap;                  /* the hash of the bytes before that */
    uint64_t inode, size, modified_ns; /* as of the last read */
};

/* When the file was last written, if it has anything that is yet to be read; else 0. */
uint64_t perf_map_news_ns(const struct perf_map *map);

/* Visits the lines that are new, as all those of a rewritten map are. Returns false if it has left
 * some for later, after some tens of milliseconds. */
typedef void perf_map_visit(void *owner, struct code_record *line);
bool perf_map_read(struct perf_map *map, perf_map_visit *visit, void *owner);

/* Gives /tmp/perf-PID.map, in `path`. */
const char *perf_map_file_path(uint64_t pid, char path[PERF_MAP_PATH_BYTES]);

#endif
