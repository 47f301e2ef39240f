#include "signal/record/writer.h"

#include "format/sink.h"
#include "signal/base/libc.h"
#include "signal/base/message.h"
#include "signal/record/children.h"
#include "signal/record/labels.h"
#include "signal/record/output.h"
#include "signal/record/perf_map.h"
#include "signal/record/title.h"
#include "signal/state/kept_exports.h"
#include "signal/state/module_files.h"
#include "signal/state/notes.h"
#include "signal/state/session.h"

/* Some tens of milliseconds of work. */
enum { MAX_CODE_NAMES_AT_ONCE = 50000 };

static struct method_record (*_Atomic describe_method)(uint32_t method);

void writer_describe_methods_with(struct method_record (*describe)(uint32_t method))
{
    describe_method = describe;
}

void writer_begin_image(struct writer *writer, const struct process_record *process)
{
    writer->process = *process;
    writer->span_start = sys_time(CLOCK_REALTIME);
    writer->image = intern_hash(intern_hash(writer->span_start, process->host),
                                (struct bytes){&process->pid, sizeof process->pid});
    writer->period = output_period_at(writer->span_start);
    writer->cpu_seen = WRITER_CPU_UNCOUNTED;
    note_mark_all_unwritten();
    perf_map_rewind();
}

void writer_count_dropped(struct writer *writer, uint64_t samples)
{
    writer->dropped += samples;
}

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

static void add_summary(struct writer *writer, const struct end_record *end, uint64_t until)
{
    struct record process = {RECORD_PROCESS, .process = writer->process};
    struct span_record span = {
        .start_ns = writer->span_start,
        .duration_ns = until > writer->span_start ? until - writer->span_start : 0,
        .dropped = writer->dropped,
        .unwritten = writer->unwritten,
    };

    take_cpu_used(writer, &span, end && end->how == ENDED_BY_ROTATION);
    if (!end && (span.children_cpu_ns > 0 || children_exist()))
        children_look_for_unnoted();
    process.process.parent_pid = (uint64_t)sys(getppid);
    process.process.title = title_now();
    if (writer->sequence > 0)
        process.process.command.size = 0;
    encoder_add(&writer->encoder, &process);
    encoder_add(&writer->encoder, &(struct record){RECORD_SPAN, .span = span});
    for (struct record note = {.type = RECORD_NOTE}; note_take_unwritten(&note.note);)
        encoder_add(&writer->encoder, &note);
    for (struct record child = {.type = RECORD_CHILD}; children_take(&child.child);)
        encoder_add(&writer->encoder, &child);
    if (end)
        encoder_add(&writer->encoder, &(struct record){RECORD_END, .end = *end});
    writer->span_start = until;
}

/* Returns 0 or an error number. What a failed chunk held is counted in the next. */
static int write_chunk(struct writer *writer, const struct end_record *end, uint64_t until)
{
    const struct chunk_header header = {
        .run = output_run(),
        .image = writer->image,
        .sequence = writer->sequence,
        .samples = writer->encoder.sample_count,
    };

    add_summary(writer, end, until);
    const struct bytes chunk =
        chunk_pack(&writer->packer, header, encoder_finish(&writer->encoder), writer->packed);
    const int error = chunk.size ? output_append(writer->period, chunk) : ENOMEM;
    if (error) {
        writer->unwritten += header.samples;
        note_raise(error == EFBIG ? NOTE_FILE_SIZE_LIMIT : NOTE_WRITE_FAILED);
        note_mark_all_unwritten();
    } else {
        writer->sequence++;
        writer->dropped = writer->unwritten = writer->process.cpu_at_start_ns = 0;
    }
    return error;
}

/* Names are written once to a file, and hold for its later chunks. */
static void forget_written_names(struct writer *writer)
{
    perf_map_rewind();
    memset(writer->has_exports, 0, sizeof writer->has_exports);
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
    if (!error && writer->is_failing) /* names may have been lost with the samples */
        forget_written_names(writer);
    writer->is_failing = error != 0;
    return error;
}

void writer_add_code_names(struct writer *writer, uint64_t since_ns)
{
    struct record record = {RECORD_CODE, .code.since_ns = since_ns};

    for (int count = 0;
         writer->needs_code_names && count < MAX_CODE_NAMES_AT_ONCE && perf_map_next(&record.code);
         count++) {
        if (!encoder_has_room(&writer->encoder))
            write_or_report(writer, NULL, sys_time(CLOCK_REALTIME));
        encoder_add(&writer->encoder, &record);
    }
}

static void rotate_if_due(struct writer *writer, uint64_t time)
{
    const uint64_t period = output_period_at(time);

    if (period <= writer->period)
        return;
    if (writer->sequence > 0 || writer->encoder.sample_count > 0)
        write_or_report(writer, &(struct end_record){.how = ENDED_BY_ROTATION},
                        output_period_start(writer->period + 1));
    writer->period = period;
    writer->sequence = 0;
    writer->span_start = output_period_start(period);
    note_mark_all_unwritten();
    forget_written_names(writer);
    writer_add_code_names(writer, 0);
}

static void define_frame(struct encoder *encoder, uint64_t frame)
{
    const uint32_t module = frame_module(frame);

    if (module != MODULE_NONE && module <= INTERN_MAX_ENTRIES &&
        encoder_first_mention(encoder, RECORD_MODULE, module))
        encoder_add(encoder,
                    &(struct record){RECORD_MODULE, .module = module_files_describe(module)});
    if (module == MODULE_MANAGED &&
        encoder_first_mention(encoder, RECORD_METHOD, frame_method(frame)))
        encoder_add(encoder, &(struct record){RECORD_METHOD,
                                              .method = describe_method(frame_method(frame))});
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
        if (!encoder_has_room(&writer->encoder))
            write_or_report(writer, NULL, time);
        define_frame(&writer->encoder, frame_at(module, 0));
        encoder_add(&writer->encoder, &record);
        writer->has_exports[module / 8] |= bit;
    }
}

static void define_thread(struct encoder *encoder, const struct sample *sample)
{
    const struct thread_record thread = {
        .tid = sample->record.tid,
        .name = {sample->thread_name, strnlen(sample->thread_name, sizeof sample->thread_name)},
    };

    if (encoder_first_mention(encoder, RECORD_THREAD, intern_hash(thread.tid, thread.name)))
        encoder_add(encoder, &(struct record){RECORD_THREAD, .thread = thread});
}

void writer_add(struct writer *writer, const struct sample *sample)
{
    struct encoder *const encoder = &writer->encoder;
    const uint32_t labels = sample->record.labels;

    rotate_if_due(writer, sample->record.time_ns);
    if (sample->trace.has_generated_code && !writer->needs_code_names) {
        writer->needs_code_names = true;
        writer_add_code_names(writer, 0);
    }
    if (!encoder_has_room(encoder))
        write_or_report(writer, NULL, sample->record.time_ns);

    define_thread(encoder, sample);
    if (labels && encoder_first_mention(encoder, RECORD_LABELS, labels))
        encoder_add(encoder, &(struct record){RECORD_LABELS, .labels = labels_describe(labels)});
    const size_t new_frames =
        encoder_add_sample(encoder, &sample->record, sample->trace.frames, sample->trace.depth);
    for (size_t i = 0; i < new_frames; i++)
        define_frame(encoder, sample->trace.frames[i]);
    /* These come last, since they may end the chunk. */
    for (size_t i = 0; i < new_frames; i++)
        add_exports_once(writer, frame_module(sample->trace.frames[i]), sample->record.time_ns);
}

int writer_flush(struct writer *writer, const struct end_record *end)
{
    const uint64_t now = sys_time(CLOCK_REALTIME);

    rotate_if_due(writer, now);
    return write_or_report(writer, end, now);
}
