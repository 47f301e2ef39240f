#include "signal/record/writer.h"

#include "format/sink.h"
#include "signal/base/libc.h"
#include "signal/base/message.h"
#include "signal/record/children.h"
#include "signal/record/event_store.h"
#include "signal/record/file/output.h"
#include "signal/record/labels.h"
#include "signal/record/own_maps.h"
#include "signal/record/title.h"
#include "signal/record/unseen_memory.h"
#include "signal/state/kept_exports.h"
#include "signal/state/methods.h"
#include "signal/state/module_files.h"
#include "signal/state/notes.h"
#include "signal/state/session.h"

/* Apart from the writer, which a fork wipes. */
static struct code_table code_table;

void writer_count_cpu(struct writer *writer, bool counted)
{
    if (counted)
        writer->children_cpu_seen = children_cpu_ns();
    writer->cpu_seen = counted ? sys_time(CLOCK_PROCESS_CPUTIME_ID) : WRITER_CPU_UNCOUNTED;
}

/* An idle process rotates late, so its children's time belongs to the file that it rotates to. */
static void take_cpu_used(struct writer *writer, struct span_record *span, bool is_rotating)
{
    const uint64_t own = sys_time(CLOCK_PROCESS_CPUTIME_ID), children = children_cpu_ns();

    span->used_ns = own + children;
    if (writer->cpu_seen == WRITER_CPU_UNCOUNTED)
        return;
    span->cpu_ns = own - atomic_exchange(&writer->cpu_seen, own);
    if (!is_rotating)
        span->children_cpu_ns = children - atomic_exchange(&writer->children_cpu_seen, children);
}

/* These are written once to a file, and hold for its later chunks. */
static void mark_all_unwritten(struct writer *writer)
{
    note_mark_all_unwritten();
    writer->has_held_blocks = false;
    memset(writer->has_exports, 0, sizeof writer->has_exports);
}

/* They follow the process record, whose pid tells an exec from a child. */
static void add_children(struct encoder *encoder)
{
    for (struct record child = {.type = RECORD_CHILD}; children_take(&child.child);)
        encoder_add(encoder, &child);
}

static int append(void *owner, struct chunk_header header, struct bytes contents)
{
    struct writer *const writer = owner;
    const struct bytes chunk = chunk_pack(&writer->packer, header, contents, writer->packed);
    const int error = chunk.size ? output_append(writer->period, chunk) : ENOMEM;

    if (!error) {
        writer->process.cpu_at_start_ns = 0;
        return 0;
    }
    note_raise(error == EFBIG ? NOTE_FILE_SIZE_LIMIT : NOTE_WRITE_FAILED);
    mark_all_unwritten(writer);
    return error;
}

/* Returns 0 or an error number. */
static int write_chunk(struct writer *writer, const struct end_record *end, uint64_t until)
{
    struct span_record *const span = &writer->chunks.span;

    take_cpu_used(writer, span, end && end->how == ENDED_BY_ROTATION);
    if (!end && (span->children_cpu_ns > 0 || children_exist()))
        children_look_for_unnoted();
    if (writer->process.heap_period)
        unseen_memory_check();
    for (struct record note = {.type = RECORD_NOTE}; note_take_unwritten(&note.note);)
        encoder_add(&writer->encoder, &note);
    if (end)
        encoder_add(&writer->encoder, &(struct record){RECORD_END, .end = *end});
    writer->process.parent_pid = (uint64_t)sys(getppid);
    writer->process.title = title_now();
    return chunk_writer_flush(&writer->chunks, writer->process, until);
}

static int write_or_report(struct writer *writer, const struct end_record *end, uint64_t until)
{
    const int error = write_chunk(writer, end, until);

    /* The news of the loss is small, and may fit where the samples did not. */
    if (error && (!writer->is_failing || end))
        write_chunk(writer, end, until);
    /* A full disk is the same for every process of a run, and one line says it. */
    if (error && !writer->has_complained && (session_leads_run() || error != ENOSPC))
        writer->has_complained =
            message("cannot write ", output_path(), ": ", message_for_error(error),
                    "; the profile will lack these samples");
    writer->is_failing = error != 0;
    return error;
}

static void make_room(void *writer, uint64_t time_ns)
{
    write_or_report(writer, NULL, time_ns);
}

static struct record describe(void *writer, enum record_type type, uint32_t id)
{
    (void)writer;
    return type == RECORD_MODULE   ? (struct record){type, .module = module_files_describe(id)}
           : type == RECORD_METHOD ? (struct record){type, .method = methods_describe(id)}
                                   : (struct record){type, .labels = labels_describe(id)};
}

void writer_begin_image(struct writer *writer, const struct process_record *process)
{
    static const struct chunk_source source = {make_room, describe, append};
    const uint64_t now = sys_time(CLOCK_REALTIME);
    const uint64_t image = intern_hash(intern_hash(now, process->host),
                                       (struct bytes){&process->pid, sizeof process->pid});

    writer->process = *process;
    writer->chunks = (struct chunk_writer){&source,
                                           writer,
                                           &writer->encoder,
                                           &code_table,
                                           .header = {.run = output_run(), .image = image},
                                           .span.start_ns = now};
    writer->chunks.add_after_process = add_children;
    writer->period = output_period_at(now);
    writer->cpu_seen = WRITER_CPU_UNCOUNTED;
    note_mark_all_unwritten();
    code_table_free(&code_table);
    own_maps_rewind();
}

static void add_code(void *chunks, struct code_record *line)
{
    chunk_writer_add_code(chunks, *line, vdso_time(CLOCK_REALTIME));
}

void writer_read_perf_map(struct writer *writer)
{
    if (writer->has_generated_code)
        own_maps_read(add_code, &writer->chunks);
}

bool writer_has_news(const struct writer *writer)
{
    return writer->encoder.sample_count + writer->encoder.event_count > 0;
}

static void add_exports_once(struct writer *writer, uint32_t module, uint64_t time)
{
    const uint8_t bit = (uint8_t)(1U << module % 8);

    if (module == MODULE_NONE || module > INTERN_MAX_ENTRIES ||
        writer->has_exports[module / 8] & bit)
        return;
    struct cursor exports = module_files_exports(module);
    struct record record = {RECORD_SYMBOL, .symbol.module = module};
    while (kept_exports_next(&exports, &record.symbol)) {
        chunk_writer_add(&writer->chunks, &record, time);
        writer->has_exports[module / 8] |= bit;
    }
}

static struct bytes name_of_thread(const char name[THREAD_NAME_BYTES])
{
    return (struct bytes){name, strnlen(name, THREAD_NAME_BYTES)};
}

static void encode_event(void *owner, const struct event_record *record, const struct event *event)
{
    static const struct event stackless;
    struct writer *const writer = owner;

    event = event ? event : &stackless;
    const size_t new_frames = chunk_writer_add_event(
        &writer->chunks, record, name_of_thread(event->thread_name), event->frames, event->depth);
    for (size_t i = 0; i < new_frames; i++)
        add_exports_once(writer, frame_module(event->frames[i]), record->time_ns);
}

static void add_held_blocks(struct writer *writer, uint64_t time)
{
    writer->has_held_blocks = true;
    event_store_list_held(time, encode_event, writer);
}

static void rotate_if_due(struct writer *writer, uint64_t time)
{
    const uint64_t period = output_period_at(time);

    if (period <= writer->period)
        return;
    if (writer->chunks.header.sequence > 0 || writer_has_news(writer))
        write_or_report(writer, &(struct end_record){.how = ENDED_BY_ROTATION},
                        output_period_start(writer->period + 1));
    writer->period = period;
    writer->chunks.header.sequence = 0;
    writer->chunks.span.start_ns = output_period_start(period);
    mark_all_unwritten(writer);
    code_table_mark_all_unwritten(&code_table);
    add_held_blocks(writer, writer->chunks.span.start_ns);
}

/* A forked child states what it has inherited before it changes any of that. */
static void add_event(void *owner, const struct event_record *record, const struct event *event)
{
    struct writer *const writer = owner;

    rotate_if_due(writer, record->time_ns);
    if (!writer->has_held_blocks && !writer->is_failing)
        add_held_blocks(writer, writer->chunks.span.start_ns);
    if (event && event->has_generated_code && !writer->has_generated_code) {
        writer->has_generated_code = true;
        writer_read_perf_map(writer);
    }
    encode_event(writer, record, event);
}

void writer_add_events(struct writer *writer, uint64_t until_ns)
{
    if (event_store_backlog() > 0)
        event_store_take(until_ns, add_event, writer);
}

void writer_add(struct writer *writer, const struct sample *sample)
{
    const struct bytes thread_name = name_of_thread(sample->thread_name);

    writer_add_events(writer, sample->record.time_ns);
    rotate_if_due(writer, sample->record.time_ns);
    writer->has_generated_code |= sample->trace.has_generated_code;
    const size_t new_frames = chunk_writer_add_sample(&writer->chunks, &sample->record, thread_name,
                                                      sample->trace.frames, sample->trace.depth);
    /* These come last, since they may end the chunk. */
    for (size_t i = 0; i < new_frames; i++)
        add_exports_once(writer, frame_module(sample->trace.frames[i]), sample->record.time_ns);
}

int writer_flush(struct writer *writer, const struct end_record *end)
{
    const uint64_t now = sys_time(CLOCK_REALTIME);

    rotate_if_due(writer, now);
    if (end ? end->how != ENDED_BY_EXEC : !writer->has_held_blocks)
        add_held_blocks(writer, writer->has_held_blocks ? now : writer->chunks.span.start_ns);
    return write_or_report(writer, end, now);
}
