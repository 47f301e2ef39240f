/* Turns records into the contents of one chunk. It allocates nothing and is signal-safe; the owner
 * of an encoder lets one caller in at a time. An encoder of zero bytes is an empty one. */
#ifndef FORMAT_ENCODER_H
#define FORMAT_ENCODER_H

#include "format/records.h"

enum {
    ENCODER_RECORD_BYTES = 128 << 10,
    ENCODER_SAMPLE_BYTES = 32 << 10,
    ENCODER_MAX_OUTPUT = ENCODER_RECORD_BYTES + ENCODER_SAMPLE_BYTES + 16,
    ENCODER_MAX_NODES = 4096,
    ENCODER_MAX_MENTIONS = 2048,
};

struct encoder {
    size_t record_size;
    size_t sample_size;
    uint32_t sample_count;
    uint32_t event_count;
    uint32_t node_count;       /* the samples' nodes fill the arrays from the start, */
    uint32_t event_node_count; /* and the events' from the end */
    uint32_t mention_count;
    uint32_t previous_depth;
    struct sample_record previous;
    uint8_t output[ENCODER_MAX_OUTPUT];
    uint8_t samples[ENCODER_SAMPLE_BYTES];
    uint16_t previous_path[STACK_MAX_FRAMES]; /* node ids, outermost first */
    uint64_t node_frames[ENCODER_MAX_NODES];
    uint16_t node_parents[ENCODER_MAX_NODES];
    uint16_t node_slots[2 * ENCODER_MAX_NODES];
    uint64_t mentions[2 * ENCODER_MAX_MENTIONS];
};

/* Whether the deepest sample, and the records that it is likely to need, would still fit. */
bool encoder_has_room(const struct encoder *encoder);

/* Adds any record but a sample, an event or a node. Returns false, and adds nothing, if it does not
 * fit. */
bool encoder_add(struct encoder *encoder, const struct record *record);

/* Adds a sample; there must be room. `frames` run from the innermost outwards. Returns how many of
 * the innermost are new to this chunk, and so may need a record that defines them. */
size_t encoder_add_sample(struct encoder *encoder, const struct sample_record *sample,
                          const uint64_t *frames, size_t depth);

/* The same for an event. */
size_t encoder_add_event(struct encoder *encoder, const struct event_record *event,
                         const uint64_t *frames, size_t depth);

/* True the first time that this chunk is asked about a record of this type and id. */
bool encoder_first_mention(struct encoder *encoder, enum record_type type, uint64_t id);

/* Returns the contents, which last until the next addition, and empties the encoder. */
struct bytes encoder_finish(struct encoder *encoder);

#endif
