/* Adds the records of one chunk to a profile, for native.c. */
#ifndef IMPORT_NATIVE_CHUNK_H
#define IMPORT_NATIVE_CHUNK_H

#include "format/chunk.h"
#include "import/code_map.h"
#include "import/native_events.h"

/* What a file has said so far about one process image. */
struct image {
    uint32_t process;
    uint32_t next_sequence;
    struct code_map code;
    struct replay replay;
    bool has_ended;
    uint64_t damaged_before; /* the bytes of the file that were skipped before its last chunk */
};

/* What an image's id for a module, a set of labels or a method is in the profile. */
struct definition {
    uint64_t id;
    uint32_t process;
    uint32_t type; /* enum record_type */
    uint32_t meaning;
};

/* A stack can start at the root, or under the marker of a cut, of unwalked frames, or of both. */
enum { STACK_ROOTS = 4 };

/* A node of the chunk's tree. It enters the profile only when a sample needs it. */
struct chunk_node {
    uint64_t frame;
    uint32_t parent;
    uint32_t code_version;        /* that the stacks are of */
    bool has_generated_code;      /* here or in a caller */
    uint32_t stacks[STACK_ROOTS]; /* 0 until then */
};

/* One for each file. Set `profile` and leave the rest zero. */
struct native_reader {
    struct profile *profile;
    TABLE(struct image) images;
    TABLE(struct definition) definitions;
    uint64_t missing_chunks;
    unsigned values; /* the set that it has */

    /* Of the chunk in hand. */
    struct image *image;
    ARRAY(struct chunk_node) nodes;
    uint32_t code_version; /* counts the changes in the names of generated code */
    struct native_process chunk;
};

/* The contents must be well formed, and within the limits. */
void native_read_chunk(struct native_reader *reader, const struct chunk_header *header,
                       struct bytes contents);

void native_reader_free(struct native_reader *reader);

#endif
