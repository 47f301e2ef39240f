#include "format/decoder.h"

#include "format/layout.h"

struct decoder decoder_over(struct bytes contents)
{
    return (struct decoder){.records = cursor_over(contents), .contents = contents};
}

bool decoder_failed(const struct decoder *decoder)
{
    return decoder->records.failed || decoder->samples.failed;
}

static uint64_t varint_up_to(struct cursor *cursor, uint64_t limit)
{
    const uint64_t value = cursor_varint(cursor);

    if (value <= limit)
        return value;
    cursor_fail(cursor);
    return 0;
}

static uint64_t signed_varint(struct cursor *cursor)
{
    const uint64_t zigzag = cursor_varint(cursor);

    return zigzag >> 1 ^ -(zigzag & 1);
}

static void begin_sample(struct decoder *decoder)
{
    struct cursor *const cursor = &decoder->samples;
    struct sample_record *const sample = &decoder->sample;
    const uint64_t head = varint_up_to(cursor, ((STACK_MAX_FRAMES + 1) << CHANGED_BITS) - 1);

    if (head & CHANGED_KIND) {
        const uint64_t kind = cursor_varint(cursor);
        sample->flags = (uint8_t)(kind >> KIND_CLOCK_BITS);
        sample->clock = kind & ((1 << KIND_CLOCK_BITS) - 1);
    }
    if (head & CHANGED_THREAD)
        sample->tid += (uint32_t)signed_varint(cursor);
    if (head & CHANGED_WEIGHT)
        sample->weight_ns =
            varint_up_to(cursor, UINT64_MAX / NS_PER_STORED_UNIT) * NS_PER_STORED_UNIT;
    if (head & CHANGED_LABELS)
        sample->labels = (uint32_t)varint_up_to(cursor, UINT32_MAX);
    sample->time_ns += signed_varint(cursor) * NS_PER_STORED_UNIT;
    sample->node = (uint32_t)varint_up_to(cursor, decoder->node_count);
    decoder->nodes_to_come = (uint32_t)(head >> CHANGED_BITS);
    decoder->sample_begun = true;
}

static uint32_t next_node(struct decoder *decoder, uint32_t parent, struct record *record)
{
    const uint32_t module = (uint32_t)varint_up_to(&decoder->samples, MODULE_GAP);

    record->type = RECORD_NODE;
    record->node = (struct node_record){++decoder->node_count, parent,
                                        frame_at(module, cursor_varint(&decoder->samples))};
    return record->node.id;
}

static void begin_event(struct decoder *decoder, const struct event_record *event)
{
    if (event->node > decoder->node_count - decoder->sample_nodes)
        cursor_fail(&decoder->records);
    decoder->event = *event;
    decoder->event.node += event->node ? decoder->sample_nodes : 0;
    decoder->samples = cursor_over(event->new_frames);
    decoder->event_begun = true;
}

static bool next_node_or_event(struct decoder *decoder, struct record *record)
{
    if (decoder->samples.left > 0) {
        decoder->event.node = next_node(decoder, (uint32_t)decoder->event.node, record);
    } else {
        *record = (struct record){RECORD_EVENT, .event = decoder->event};
        decoder->event_begun = false;
    }
    return !decoder->samples.failed;
}

static bool next_node_or_sample(struct decoder *decoder, struct record *record)
{
    if (!decoder->sample_begun)
        begin_sample(decoder);

    if (decoder->nodes_to_come > 0) {
        decoder->sample.node = next_node(decoder, decoder->sample.node, record);
        decoder->nodes_to_come--;
    } else {
        record->type = RECORD_SAMPLE;
        record->sample = decoder->sample;
        decoder->sample_begun = false;
    }
    return !decoder->samples.failed;
}

/* A later writer may add fields at the end, so missing ones are zero and extra ones are skipped. */
static bool get_fields(struct cursor body, const struct field *field, struct record *record)
{
    for (; field->kind != FIELD_END; field++) {
        void *member = (char *)record + field->offset;
        if (field->kind == FIELD_NUMBER)
            *(uint64_t *)member = body.left ? cursor_varint(&body) : 0;
        else
            *(struct bytes *)member = body.left ? cursor_sized(&body) : (struct bytes){"", 0};
    }
    return !body.failed;
}

static bool begin_events(struct decoder *decoder)
{
    if (!decoder->has_events || decoder->gives_events)
        return false;
    decoder->gives_events = true;
    decoder->records = cursor_over(decoder->contents);
    decoder->sample_nodes = decoder->node_count;
    return true;
}

bool decoder_next(struct decoder *decoder, struct record *record)
{
    while (!decoder_failed(decoder)) {
        if (decoder->event_begun)
            return next_node_or_event(decoder, record);
        if (decoder->sample_begun || decoder->samples.left > 0)
            return next_node_or_sample(decoder, record);
        if (decoder->records.left == 0 && !begin_events(decoder))
            return false;

        const uint64_t type = cursor_varint(&decoder->records);
        const struct cursor body = cursor_over(cursor_sized(&decoder->records));
        const struct field *fields = layout_of(type);
        decoder->has_events |= type == RECORD_EVENT;
        if (decoder->gives_events != (type == RECORD_EVENT))
            continue;
        if (type == RECORD_SAMPLE) {
            decoder->samples = body;
        } else if (fields && !decoder->records.failed) {
            record->type = (enum record_type)type;
            if (!get_fields(body, fields, record))
                cursor_fail(&decoder->records);
            else if (type == RECORD_EVENT)
                begin_event(decoder, &record->event);
            else
                return true;
        }
    }
    return false;
}
