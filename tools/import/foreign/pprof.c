/* pprof's profile.proto, from any writer. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#include "base/text.h"
#include "import/foreign/pprof_code.h"
#include "import/foreign/pprof_values.h"

/* What a sample's labels say. */
struct origin {
    const char *thread_name, *program, *host;
    uint32_t tid, pid;
    uint32_t labels;
};

/* A location in a sample's stack. */
struct call {
    uint32_t location;
    size_t frames;
};

struct reader {
    struct pprof_file file;
    struct pprof_code code;
    struct pprof_values values;
    double negative_samples;
    ARRAY(struct call) calls; /* scratch */
};

static void read_description(struct pprof_file *file)
{
    const uint64_t start_ns = file->numbers[PPROF_TIME_NS];

    if (start_ns > 0 && start_ns <= INT64_MAX && file->numbers[PPROF_DURATION_NS] <= INT64_MAX)
        profile_cover(file->profile, start_ns, start_ns + file->numbers[PPROF_DURATION_NS]);
    FOR_EACH (pack, &file->comments) {
        for (struct cursor indexes = cursor_over(*pack); indexes.left > 0;) {
            const char *comment = pprof_text(file, cursor_varint(&indexes));
            if (text_starts_with(comment, PPROF_WARNING))
                profile_warn(file->profile, "%s", comment + strlen(PPROF_WARNING));
            if (text_starts_with(comment, PPROF_NOTE))
                profile_note(file->profile, comment + strlen(PPROF_NOTE));
        }
    }
}

static void read_label(struct pprof_file *file, struct bytes message, struct origin *origin)
{
    uint64_t fields[PPROF_LABEL_FIELDS] = {0};

    pprof_numbers(file, message, fields, LENGTH(fields));
    const char *key = pprof_text(file, fields[PPROF_LABEL_KEY]);
    const char *text = pprof_text(file, fields[PPROF_LABEL_TEXT]);
    const uint64_t number = fields[PPROF_LABEL_NUMBER];

    if (*text && strcmp(key, PPROF_THREAD_NAME) == 0)
        origin->thread_name = text;
    else if (*text && strcmp(key, PPROF_PROCESS_NAME) == 0)
        origin->program = text;
    else if (*text && strcmp(key, PPROF_HOST_NAME) == 0)
        origin->host = text;
    else if (!*text && strcmp(key, PPROF_THREAD_ID) == 0)
        origin->tid = (uint32_t)number;
    else if (!*text && strcmp(key, PPROF_PROCESS_ID) == 0)
        origin->pid = (uint32_t)number;
    else
        origin->labels =
            profile_with_label(file->profile, origin->labels, key,
                               *text ? text : phrase_of("%" PRId64, (int64_t)number).text);
}

static uint32_t checksum_of(const char *text)
{
    return (uint32_t)crc32_z(0, (const Bytef *)text, strlen(text));
}

static uint32_t thread_of(struct profile *profile, const struct origin *origin)
{
    uint32_t process = 0;

    if (origin->pid || *origin->program || *origin->host) {
        process = profile_process(profile, checksum_of(origin->host),
                                  (uint64_t)checksum_of(origin->program) << 32 | origin->pid);
        profile->processes.items[process].pid = origin->pid;
        profile->processes.items[process].program = origin->program;
        profile->processes.items[process].host = origin->host;
        profile->processes.items[process].state = PROCESS_UNRECORDED;
    }
    /* Without an id, the name has to tell the threads apart. */
    const uint32_t tid = origin->tid ? origin->tid : checksum_of(origin->thread_name);
    const uint32_t thread = profile_thread(profile, process, tid);
    profile->threads.items[thread].name = origin->thread_name;
    return thread;
}

static void read_locations(struct reader *reader, struct cursor ids, size_t *depth)
{
    while (ids.left > 0 && !reader->file.has_failed) {
        const size_t before = *depth;
        const uint32_t location = pprof_location(&reader->code, cursor_varint(&ids), depth);
        array_push(&reader->calls, (struct call){location, *depth - before});
        if (*depth > MAX_STACK_DEPTH)
            pprof_past_limit(&reader->file, MAX_STACK_DEPTH, "frames in a stack");
    }
}

static void read_values(const struct reader *reader, struct cursor values, long *column,
                        struct sample *sample)
{
    for (; values.left > 0; ++*column) {
        const double value = (double)(int64_t)cursor_varint(&values);
        if (*column == reader->values.weight_column)
            sample->value = value * reader->values.scale;
        if (*column == reader->values.count_column && value > 0)
            sample->count = MIN(sample->count, value);
        if (*column == reader->values.period_column)
            sample->count = MIN(sample->count, MAX(1, value / reader->values.period));
    }
}

static void add_sample(struct reader *reader, struct sample sample, const struct origin *origin)
{
    struct profile *profile = reader->file.profile;

    reader->negative_samples += sample.value < 0;
    if (sample.value <= 0)
        return;
    if (isinf(sample.count))
        sample.count = 1;
    while (reader->calls.count > 0) {
        const struct call call = reader->calls.items[--reader->calls.count];
        const size_t known = profile->stacks.count;
        sample.stack = profile_stack(profile, sample.stack, call.location);
        profile->intake.inlined_stacks += (profile->stacks.count - known) * (call.frames - 1);
    }
    sample.labels = origin->labels;
    sample.thread = thread_of(profile, origin);
    profile_add(profile, sample);
}

static void read_sample(struct reader *reader, struct bytes message)
{
    struct pprof_file *file = &reader->file;
    struct cursor cursor = cursor_over(message);
    const char *blank = profile_text(file->profile, "");
    struct origin origin = {blank, blank, blank, 0, 0, 0};
    struct sample sample = {.count = INFINITY};
    size_t depth = 0, labels = 0;
    long columns = 0;

    reader->calls.count = 0;
    for (struct field field; !file->has_failed && protobuf_next(&cursor, &field);) {
        if (field.number == PPROF_SAMPLE_LOCATIONS)
            read_locations(reader, cursor_over(field.bytes), &depth);
        else if (field.number == PPROF_SAMPLE_VALUES)
            read_values(reader, cursor_over(field.bytes), &columns, &sample);
        else if (field.number == PPROF_SAMPLE_LABEL && ++labels > MAX_LABELS)
            pprof_past_limit(file, MAX_LABELS, "labels on a sample");
        else if (field.number == PPROF_SAMPLE_LABEL)
            read_label(file, field.bytes, &origin);
    }
    if (cursor.failed || columns != (long)file->sample_types.count)
        pprof_damaged(file,
                      "a sample is malformed, or does not have one value for each sample type");
    if (!file->has_failed)
        add_sample(reader, sample, &origin);
    if (MAX(file->profile->stacks.count + file->profile->intake.inlined_stacks,
            file->profile->labels.count) > MAX_STACKS)
        pprof_past_limit(file, MAX_STACKS,
                         "distinct stacks (with inlined frames) or sets of labels");
}

static bool read_samples(struct reader *reader)
{
    struct pprof_file *file = &reader->file;
    struct cursor cursor = cursor_over(file->contents);

    reader->values = pprof_values_choose(file);
    read_description(file);
    pprof_code_start(&reader->code);
    for (struct field field; !file->has_failed && protobuf_next(&cursor, &field);) {
        if (field.number == PPROF_SAMPLE)
            read_sample(reader, field.bytes);
    }
    if (reader->negative_samples > 0)
        profile_warn(file->profile,
                     "%s has %s below zero, which the figures leave out. If it is a difference, "
                     "give the two profiles to `sampler diff`",
                     file->name, counted(reader->negative_samples, "value").text);
    return !file->has_failed;
}

static bool read_pprof(struct profile *profile, const struct source *source)
{
    struct reader reader = {.file = {.profile = profile, .name = source->name},
                            .code = {.file = &reader.file}};
    const bool ok = pprof_file_read(&reader.file, source) && read_samples(&reader);

    pprof_code_free(&reader.code);
    pprof_file_free(&reader.file);
    array_free(&reader.calls);
    return ok;
}

const struct importer pprof_importer = {pprof_file_recognises, read_pprof};
