#include "format/encoder.h"

#include "format/hash.h"
#include "format/layout.h"
#include "format/sink.h"

enum {
    FRAME_MAX_BYTES = 3 + 7, /* a module and an address, as varints */
    SAMPLE_MAX_BYTES = 8 * VARINT_MAX_BYTES + STACK_MAX_FRAMES * FRAME_MAX_BYTES,
};

static size_t slot_of(uint64_t key, size_t slots)
{
    return (size_t)((key * GOLDEN_RATIO) >> 40) % slots;
}

bool encoder_has_room(const struct encoder *encoder)
{
    return encoder->sample_size + SAMPLE_MAX_BYTES <= ENCODER_SAMPLE_BYTES &&
           encoder->node_count + encoder->event_node_count + STACK_MAX_FRAMES < ENCODER_MAX_NODES &&
           encoder->mention_count + STACK_MAX_FRAMES + 2 < ENCODER_MAX_MENTIONS &&
           encoder->record_size < ENCODER_RECORD_BYTES / 4;
}

static void put_fields(struct sink *sink, const struct record *record)
{
    for (const struct field *field = layout_of(record->type); field->kind != FIELD_END; field++) {
        const void *member = (const char *)record + field->offset;
        if (field->kind == FIELD_NUMBER)
            sink_varint(sink, *(const uint64_t *)member);
        else
            sink_sized(sink, *(const struct bytes *)member);
    }
}

bool encoder_add(struct encoder *encoder, const struct record *record)
{
    enum { PREFIX_BYTES = 4 }; /* the type and the length, which is known last */
    uint8_t *const start = encoder->output + encoder->record_size;
    const size_t room = ENCODER_RECORD_BYTES - encoder->record_size;

    if (room < PREFIX_BYTES)
        return false;
    struct sink body = sink_over(start + PREFIX_BYTES, room - PREFIX_BYTES);
    put_fields(&body, record);
    if (body.failed)
        return false;

    struct sink whole = sink_over(start, room);
    sink_varint(&whole, record->type);
    sink_sized(&whole, sink_contents(&body));
    encoder->record_size += whole.size;
    return true;
}

/* Events have a tree of their own, so that a reader that skips them still numbers nodes rightly. */
static bool is_in_tree(const struct encoder *encoder, uint16_t node, enum record_type tree)
{
    return (node > encoder->node_count) == (tree == RECORD_EVENT);
}

static uint16_t child_node(struct encoder *encoder, enum record_type tree, uint16_t parent,
                           uint64_t frame)
{
    enum { SLOTS = 2 * ENCODER_MAX_NODES };

    for (size_t slot = slot_of(frame ^ (uint64_t)parent << 32, SLOTS);; slot = (slot + 1) % SLOTS) {
        uint16_t node = encoder->node_slots[slot];
        if (node == 0) {
            node = encoder->node_slots[slot] =
                (uint16_t)(tree == RECORD_EVENT ? ENCODER_MAX_NODES - ++encoder->event_node_count
                                                : ++encoder->node_count);
            encoder->node_parents[node] = parent;
            encoder->node_frames[node] = frame;
        }
        if (encoder->node_parents[node] == parent && encoder->node_frames[node] == frame &&
            is_in_tree(encoder, node, tree))
            return node;
    }
}

/* Leaves the stack's nodes in previous_path. Neighbouring samples share most of their callers, so
 * comparing with the last path saves nearly all of the hashing. */
static void add_to_tree(struct encoder *encoder, enum record_type tree, const uint64_t *frames,
                        size_t depth)
{
    uint16_t *const path = encoder->previous_path;
    size_t level = 0;

    while (level < depth && level < encoder->previous_depth && is_in_tree(encoder, path[0], tree) &&
           encoder->node_frames[path[level]] == frames[depth - 1 - level])
        level++;
    for (; level < depth; level++)
        path[level] =
            child_node(encoder, tree, level ? path[level - 1] : 0, frames[depth - 1 - level]);
    encoder->previous_depth = (uint32_t)depth;
}

static uint64_t zigzag(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static void put_changes(struct sink *sink, const struct sample_record *sample,
                        const struct sample_record *previous, size_t new_nodes)
{
    const uint64_t weight = sample->weight_ns / NS_PER_STORED_UNIT;
    const bool same_kind = sample->flags == previous->flags && sample->clock == previous->clock;
    const unsigned changed =
        (same_kind ? 0 : CHANGED_KIND) | (sample->tid == previous->tid ? 0 : CHANGED_THREAD) |
        (weight == previous->weight_ns / NS_PER_STORED_UNIT ? 0 : CHANGED_WEIGHT) |
        (sample->labels == previous->labels ? 0 : CHANGED_LABELS);

    sink_varint(sink, new_nodes << CHANGED_BITS | changed);
    if (changed & CHANGED_KIND)
        sink_varint(sink, (uint64_t)sample->flags << KIND_CLOCK_BITS | sample->clock);
    if (changed & CHANGED_THREAD)
        sink_varint(sink, zigzag((uint64_t)sample->tid - previous->tid));
    if (changed & CHANGED_WEIGHT)
        sink_varint(sink, weight);
    if (changed & CHANGED_LABELS)
        sink_varint(sink, sample->labels);
    sink_varint(sink, zigzag(sample->time_ns / NS_PER_STORED_UNIT -
                             previous->time_ns / NS_PER_STORED_UNIT));
}

static void put_frames(struct sink *sink, const uint64_t *frames, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        sink_varint(sink, frame_module(frames[i]));
        sink_varint(sink, frame_address(frames[i]));
    }
}

size_t encoder_add_sample(struct encoder *encoder, const struct sample_record *sample,
                          const uint64_t *frames, size_t depth)
{
    struct sink sink = sink_over(encoder->samples + encoder->sample_size, SAMPLE_MAX_BYTES);
    const uint32_t nodes_before = encoder->node_count;

    add_to_tree(encoder, RECORD_SAMPLE, frames, depth);
    const size_t new_nodes = encoder->node_count - nodes_before;

    put_changes(&sink, sample, &encoder->previous, new_nodes);
    sink_varint(&sink, depth > new_nodes ? encoder->previous_path[depth - new_nodes - 1] : 0);
    put_frames(&sink, frames, new_nodes);
    encoder->previous = *sample;
    encoder->sample_size += sink.size;
    encoder->sample_count++;
    return new_nodes;
}

size_t encoder_add_event(struct encoder *encoder, const struct event_record *event,
                         const uint64_t *frames, size_t depth)
{
    struct sink scratch = sink_over(encoder->samples + encoder->sample_size, SAMPLE_MAX_BYTES);
    struct record record = {RECORD_EVENT, .event = *event};
    const uint32_t nodes_before = encoder->event_node_count;

    add_to_tree(encoder, RECORD_EVENT, frames, depth);
    const size_t new_nodes = encoder->event_node_count - nodes_before, known = depth - new_nodes;

    put_frames(&scratch, frames, new_nodes);
    record.event.node = known ? (uint64_t)ENCODER_MAX_NODES - encoder->previous_path[known - 1] : 0;
    record.event.new_frames = sink_contents(&scratch);
    encoder_add(encoder, &record);
    encoder->event_count++;
    return new_nodes;
}

bool encoder_first_mention(struct encoder *encoder, enum record_type type, uint64_t id)
{
    enum { SLOTS = 2 * ENCODER_MAX_MENTIONS };
    const uint64_t key = id << 8 | type;
    size_t slot = slot_of(key, SLOTS);

    for (; encoder->mentions[slot] != 0; slot = (slot + 1) % SLOTS) {
        if (encoder->mentions[slot] == key)
            return false;
    }
    if (encoder->mention_count < ENCODER_MAX_MENTIONS) {
        encoder->mentions[slot] = key;
        encoder->mention_count++;
    }
    return true;
}

struct bytes encoder_finish(struct encoder *encoder)
{
    struct sink sink = sink_over(encoder->output, sizeof encoder->output);

    sink.size = encoder->record_size;
    if (encoder->sample_count > 0) {
        sink_varint(&sink, RECORD_SAMPLE);
        sink_sized(&sink, (struct bytes){encoder->samples, encoder->sample_size});
    }
    /* A process that takes no sample never touches these pages. */
    if (encoder->node_count + encoder->event_node_count > 0)
        memset(encoder->node_slots, 0, sizeof encoder->node_slots);
    if (encoder->mention_count > 0)
        memset(encoder->mentions, 0, sizeof encoder->mentions);
    memset(encoder, 0, offsetof(struct encoder, output));
    return sink_contents(&sink);
}
