/* Reads the records of one chunk's contents, which may be any bytes at all. It allocates nothing:
 * the text in a record points into the contents. */
#ifndef FORMAT_DECODER_H
#define FORMAT_DECODER_H

#include "format/records.h"

struct decoder {
    struct cursor records;
    struct cursor samples;
    struct sample_record sample;
    uint32_t node_count;
    uint32_t nodes_to_come; /* before `sample` is whole */
    bool sample_begun;

    /* Events are given in a second pass, with their nodes numbered after the samples'. */
    struct bytes contents;
    bool has_events, gives_events, event_begun;
    uint32_t sample_nodes;
    struct event_record event;
};

struct decoder decoder_over(struct bytes contents);

/* Gives the next record of a known type, or false at the end. A node always comes after its parent
 * and before the first sample or event that uses it. Events come last. The depth of the tree is the
 * caller's to limit. */
bool decoder_next(struct decoder *decoder, struct record *record);

/* Whether the records ended because one was malformed. */
bool decoder_failed(const struct decoder *decoder);

#endif
