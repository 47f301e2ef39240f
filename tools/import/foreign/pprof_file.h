/* A pprof file, taken apart far enough that its parts can be found. They come in any order and
 * refer to each other, so it is read whole. */
#ifndef IMPORT_PPROF_FILE_H
#define IMPORT_PPROF_FILE_H

#include "base/pprof_schema.h"
#include "base/protobuf.h"
#include "import/import.h"

/* A mapping, a location or a function. */
struct pprof_entry {
    uint64_t id;
    struct bytes message;
    uint32_t in_model; /* what it has become in the profile; 0 until a sample needs it */
    uint32_t frames;   /* in a location, from then on */
};

typedef TABLE(struct pprof_entry) pprof_entries;

/* Set `profile` and `name`, and leave the rest zero. */
struct pprof_file {
    struct profile *profile;
    const char *name;
    bool has_failed; /* and has complained. Reading may go on, and gives blanks */

    struct bytes contents;
    uint64_t numbers[PPROF_FIELDS];
    struct bytes period_type;
    ARRAY(struct bytes) sample_types, comments;
    text_array texts;
    pprof_entries mappings, locations, functions;
};

bool pprof_file_recognises(struct bytes head);
bool pprof_file_read(struct pprof_file *file, const struct source *source);
void pprof_file_free(struct pprof_file *file);

/* Each of these fails the file, with one complaint in all. */
void pprof_damaged(struct pprof_file *file, const char *flaw);
void pprof_past_limit(struct pprof_file *file, int limit, const char *things);

/* The profile's own copy of a text in the string table. */
const char *pprof_text(struct pprof_file *file, uint64_t index);

/* Each gives NULL if there is no such entry, and the second then fails the file. */
struct pprof_entry *pprof_entry_find(pprof_entries *entries, uint64_t id);
struct pprof_entry *pprof_entry(struct pprof_file *file, pprof_entries *entries, uint64_t id);

/* As protobuf_read_numbers. */
void pprof_numbers(struct pprof_file *file, struct bytes message, uint64_t *values, size_t count);

#endif
