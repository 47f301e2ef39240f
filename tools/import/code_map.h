/* Names one process's generated code from the lines of its perf map, later ones over earlier
 * from the time when they were seen.
 * A map of zeros is an empty one. */
#ifndef IMPORT_CODE_MAP_H
#define IMPORT_CODE_MAP_H

#include "model/profile.h"

struct code_range {
    uint64_t start, size;
    const char *name;
    uint64_t since_us;
    uint32_t older;    /* the next range in its bucket, or NOT_FOUND */
    uint32_t location; /* 0 until it is needed */
};

struct code_bucket {
    uint64_t place;
    uint32_t newest;
};

struct unsymbolized_code {
    uint64_t address;
    uint32_t location;
};

struct code_map {
    ARRAY(struct code_range) ranges;
    TABLE(struct code_bucket) buckets;
    TABLE(struct unsymbolized_code) unsymbolized;
    struct arena names;
    size_t in_force; /* how many of the ranges, at the time in hand */
    bool has_news;
};

void code_map_add(struct code_map *map, const struct code_record *code);

/* Moves on to the time of a sample. Returns whether an address may now have another name. */
bool code_map_advance(struct code_map *map, uint64_t time_ns);

/* The location for an address at that time, which may have no name yet. */
uint32_t code_map_locate(struct code_map *map, struct profile *profile, uint64_t address);

/* Code can run before its line is read, so this gives the locations that had no name one more
 * chance. Call it after a chunk's lines and before its samples; again does no harm. */
void code_map_catch_up(struct code_map *map, struct profile *profile);

void code_map_free(struct code_map *map);

#endif
