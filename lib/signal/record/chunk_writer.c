#include "signal/record/chunk_writer.h"

#include "signal/base/intern.h"

static struct encoder *encoder_with_room(struct chunk_writer *writer, uint64_t time_ns)
{
    if (!writer->encoder || !encoder_has_room(writer->encoder))
        writer->source->make_room(writer->owner, time_ns);
    return writer->encoder;
}

static void define(struct chunk_writer *writer, enum record_type type, uint32_t id)
{
    if (!encoder_first_mention(writer->encoder, type, id))
        return;
    const struct record record = writer->source->describe(writer->owner, type, id);
    encoder_add(writer->encoder, &record);
}

void chunk_writer_add(struct chunk_writer *writer, const struct record *record, uint64_t time_ns)
{
    struct encoder *const encoder = encoder_with_room(writer, time_ns);

    if (record->type == RECORD_SYMBOL)
        define(writer, RECORD_MODULE, (uint32_t)record->symbol.module);
    encoder_add(encoder, record);
}

void chunk_writer_add_code(struct chunk_writer *writer, struct code_record line, uint64_t time_ns)
{
    line.since_ns = time_ns;
    if (code_table_add(writer->code, &line))
        chunk_writer_add(writer, &(struct record){RECORD_CODE, .code = line}, time_ns);
}

/* Adds what must come before a sample or an event, and leaves room for that. */
static struct encoder *introduce(struct chunk_writer *writer, const struct sample_record *sample,
                                 struct bytes thread_name, const uint64_t *frames, size_t depth)
{
    struct record named = {RECORD_CODE, .code.since_ns = sample->time_ns};

    /* These come first, since they may end the chunk, and hold for the later ones. */
    for (size_t i = 0; i < depth; i++) {
        if (frame_module(frames[i]) == MODULE_NONE &&
            code_table_use(writer->code, frames[i], &named.code))
            chunk_writer_add(writer, &named, sample->time_ns);
    }
    struct encoder *const encoder = encoder_with_room(writer, sample->time_ns);
    if (sample->tid &&
        encoder_first_mention(encoder, RECORD_THREAD, intern_hash(sample->tid, thread_name)))
        encoder_add(encoder, &(struct record){RECORD_THREAD, .thread = {sample->tid, thread_name}});
    if (sample->labels)
        define(writer, RECORD_LABELS, sample->labels);
    return encoder;
}

static size_t define_frames(struct chunk_writer *writer, const uint64_t *frames, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t module = frame_module(frames[i]);
        if (module == MODULE_MANAGED)
            define(writer, RECORD_METHOD, frame_method(frames[i]));
        else if (module != MODULE_NONE && module != MODULE_GAP)
            define(writer, RECORD_MODULE, module);
    }
    return count;
}

size_t chunk_writer_add_sample(struct chunk_writer *writer, const struct sample_record *sample,
                               struct bytes thread_name, const uint64_t *frames, size_t depth)
{
    struct encoder *const encoder = introduce(writer, sample, thread_name, frames, depth);

    return define_frames(writer, frames, encoder_add_sample(encoder, sample, frames, depth));
}

size_t chunk_writer_add_event(struct chunk_writer *writer, const struct event_record *event,
                              struct bytes thread_name, const uint64_t *frames, size_t depth)
{
    const struct sample_record origin = {event->time_ns, .tid = (uint32_t)event->tid,
                                         .labels = (uint32_t)event->labels};
    struct encoder *const encoder = introduce(writer, &origin, thread_name, frames, depth);

    return define_frames(writer, frames, encoder_add_event(encoder, event, frames, depth));
}

int chunk_writer_flush(struct chunk_writer *writer, struct process_record process,
                       uint64_t until_ns)
{
    struct span_record span = writer->span;
    const uint32_t events = writer->encoder->event_count;

    until_ns = until_ns > span.start_ns ? until_ns : span.start_ns;
    span.duration_ns = until_ns - span.start_ns;
    if (writer->header.sequence > 0)
        process.command.size = 0;
    writer->header.samples = writer->encoder->sample_count;
    encoder_add(writer->encoder, &(struct record){RECORD_PROCESS, .process = process});
    encoder_add(writer->encoder, &(struct record){RECORD_SPAN, .span = span});
    if (writer->add_after_process)
        writer->add_after_process(writer->encoder);

    const int error =
        writer->source->append(writer->owner, writer->header, encoder_finish(writer->encoder));
    writer->span = (struct span_record){.start_ns = until_ns};
    if (error) {
        writer->span.dropped = span.dropped;
        writer->span.unwritten = span.unwritten + writer->header.samples;
        writer->span.unwritten_events = span.unwritten_events + events;
        code_table_mark_all_unwritten(writer->code);
    } else {
        writer->header.sequence++;
    }
    return error;
}
