/* Gathers one image's samples into chunks that stand alone, each with the records that its samples
 * need. For the library and the recorder alike. Signal-safe; one caller at a time. */
#ifndef RECORD_CHUNK_WRITER_H
#define RECORD_CHUNK_WRITER_H

#include "format/chunk.h"
#include "format/encoder.h"
#include "signal/record/code_table.h"

/* What differs between the two. */
struct chunk_source {
    /* Leaves the writer with an encoder that has room, by writing a chunk if need be. */
    void (*make_room)(void *owner, uint64_t time_ns);
    /* A module, a method or a set of labels. */
    struct record (*describe)(void *owner, enum record_type type, uint32_t id);
    /* Returns 0 or an error number. */
    int (*append)(void *owner, struct chunk_header header, struct bytes contents);
};

struct chunk_writer {
    const struct chunk_source *source;
    void *owner;
    struct encoder *encoder; /* may be NULL between chunks */
    struct code_table *code;
    struct chunk_header header; /* the owner sets the run and the image */
    struct span_record span;    /* the owner sets the first start, and counts time and drops */
    void (*add_after_process)(struct encoder *encoder); /* may be NULL */
};

/* Any record but a sample, a process or a span. */
void chunk_writer_add(struct chunk_writer *writer, const struct record *record, uint64_t time_ns);

/* Takes in a line of the perf map. The earlier samples must have been added. */
void chunk_writer_add_code(struct chunk_writer *writer, struct code_record line, uint64_t time_ns);

/* These return how many of the innermost frames are new to the chunk. */
size_t chunk_writer_add_sample(struct chunk_writer *writer, const struct sample_record *sample,
                               struct bytes thread_name, const uint64_t *frames, size_t depth);
size_t chunk_writer_add_event(struct chunk_writer *writer, const struct event_record *event,
                              struct bytes thread_name, const uint64_t *frames, size_t depth);

/* Writes the chunk in hand, which needs an encoder, and returns what `append` did. What a failed
 * chunk held is counted in the next. */
int chunk_writer_flush(struct chunk_writer *writer, struct process_record process,
                       uint64_t until_ns);

#endif
