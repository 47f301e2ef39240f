/* Follows the /tmp/perf-PID.map in which another process names the code that it generates. */
#ifndef OUTSIDE_JIT_MAP_H
#define OUTSIDE_JIT_MAP_H

#include <stdio.h>

#include "format/records.h"

/* All zeros, with the first two members, is one that is yet to be found. */
struct jit_map {
    uint32_t pid;
    uint64_t not_before_s; /* an older file is that of an earlier process with this pid */
    FILE *file;
    uint64_t tail; /* a checksum, to see that the file has only been added to */
    uint64_t written_ns;
    char *line;
    size_t room;
};

/* Looks for the file, or for one that has been written anew. Call it before each row of reads. */
void jit_map_refresh(struct jit_map *map);

/* The next line that is new, which lasts until the next call; or false for now. */
bool jit_map_next(struct jit_map *map, struct code_record *code);

void jit_map_close(struct jit_map *map);

#endif
