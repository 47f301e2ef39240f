/* sampler's own format. */
#include <string.h>
#include <sys/param.h>

#include "base/message.h"
#include "base/text.h"
#include "format/decoder.h"
#include "import/chunk_stream.h"
#include "import/native_chunk.h"
#include "import/process_life.h"

/* Real profiles inflate less than tenfold. The limit keeps a small file from filling the memory. */
enum { MAX_INFLATION = 100, INFLATION_ALLOWANCE = 4 * CHUNK_MAX_CONTENTS };

/* The magic may come later, in a file whose start is damaged. */
static bool recognises(struct bytes head)
{
    return memcmp(head.data, CHUNK_MAGIC, MIN(head.size, CHUNK_MAGIC_BYTES)) == 0 ||
           memmem(head.data, head.size, CHUNK_MAGIC, CHUNK_MAGIC_BYTES);
}

static size_t longest_text(const struct record *record)
{
    switch (record->type) {
    case RECORD_PROCESS:
        return MAX(MAX(record->process.command.size, record->process.title.size),
                   MAX(record->process.host.size, record->process.program.size));
    case RECORD_MODULE:
        return record->module.path.size;
    case RECORD_THREAD:
        return record->thread.name.size;
    case RECORD_LABELS:
        return record->labels.pairs.size;
    case RECORD_METHOD:
        return MAX(record->method.name.size, record->method.file.size);
    case RECORD_CODE:
        return record->code.name.size;
    case RECORD_SYMBOL:
        return record->symbol.name.size;
    case RECORD_NOTE:
        return record->note.text.size;
    case RECORD_CHILD:
        return record->child.program.size;
    default:
        return 0;
    }
}

enum verdict { WELL_FORMED, MALFORMED, TOO_DEEP, NAME_TOO_LONG };

/* A chunk is judged whole before any of it is believed. */
static enum verdict judge(struct bytes contents)
{
    struct decoder decoder = decoder_over(contents);
    enum verdict verdict = WELL_FORMED;
    ARRAY(uint16_t) depths = {0};

    array_push(&depths, 0);
    for (struct record record; verdict == WELL_FORMED && decoder_next(&decoder, &record);) {
        if (record.type == RECORD_NODE) {
            const uint16_t depth = depths.items[record.node.parent] + 1;
            array_push(&depths, depth);
            verdict = depth > STACK_MAX_FRAMES ? TOO_DEEP : WELL_FORMED;
        } else if (longest_text(&record) > MAX_NAME_BYTES) {
            verdict = NAME_TOO_LONG;
        }
    }
    array_free(&depths);
    return decoder_failed(&decoder) ? MALFORMED : verdict;
}

static bool read_chunks(struct native_reader *reader, struct chunk_stream *stream)
{
    const char *name = stream->source->name;
    struct chunk_header header;
    struct bytes contents;
    uint64_t inflated = 0;

    while (chunk_stream_next(stream, &header, &contents)) {
        inflated += contents.size;
        if (inflated > INFLATION_ALLOWANCE + MAX_INFLATION * stream->offset)
            return complain("%s inflates to more than the limit of %d times its size", name,
                            MAX_INFLATION);
        const enum verdict verdict = judge(contents);
        if (verdict == TOO_DEEP)
            return complain("%s has a stack deeper than the limit of %d frames", name,
                            STACK_MAX_FRAMES);
        if (verdict == NAME_TOO_LONG)
            return complain("%s has a name longer than the limit of %d bytes", name,
                            MAX_NAME_BYTES);
        if (verdict == MALFORMED) {
            stream->damaged_bytes += CHUNK_HEADER_BYTES + (uint64_t)header.stored_size;
        } else {
            native_read_chunk(reader, &header, contents);
            reader->image->damaged_before = stream->damaged_bytes;
        }
        if (reader->profile->stacks.count > MAX_STACKS)
            return complain("%s passes the limit of %d distinct stacks", name, MAX_STACKS);
        progress_show("reading", text_base_name(name),
                      (double)stream->offset / (double)stream->source->size);
    }
    return !stream->error || complain("cannot read %s: %s", name, strerror(stream->error));
}

/* Returns whether any of the file's processes is still running. */
static bool look_for_unended(const struct native_reader *reader)
{
    bool any_is_running = false;

    FOR_EACH (image, &reader->images) {
        struct process *process = &reader->profile->processes.items[image->process];
        if (process->state == PROCESS_UNKNOWN)
            process->state = process_look_up(process);
        any_is_running |= process->state == PROCESS_RUNNING;
    }
    return any_is_running;
}

static void blame_the_file_for_missing_ends(const struct native_reader *reader)
{
    FOR_EACH (image, &reader->images) {
        struct process *process = &reader->profile->processes.items[image->process];
        if (process->state == PROCESS_UNKNOWN || process->state == PROCESS_VANISHED)
            process->state = PROCESS_CUT_OFF;
    }
}

static bool source_has_grown(const struct source *source)
{
    return fseeko(source->file, 0, SEEK_END) == 0 && ftello(source->file) > (off_t)source->size;
}

/* What a process still had where its record breaks off may have been freed in the lost part. */
static void lose_broken_ends(struct native_reader *reader, const struct chunk_stream *stream,
                             bool is_growing)
{
    FOR_EACH (image, &reader->images) {
        if (!image->has_ended && (stream->damaged_bytes > image->damaged_before ||
                                  (stream->cut_bytes > 0 && !is_growing)))
            replay_lose(&image->replay, reader->profile);
    }
}

static bool has_wanted_value(const struct native_reader *reader, const char *name)
{
    struct profile *profile = reader->profile;
    const char *wanted = profile->query.wanted_value,
               *clock = native_clock(&reader->chunk.record).name;
    const enum value value = profile->query.value;

    profile->recording.values |= reader->values;
    profile->intake.has_wanted_value = true;
    if (!wanted || reader->images.count == 0 || strcmp(wanted, clock) == 0 ||
        reader->values & VALUE_BIT(value))
        return true;
    return complain("%s has no value called %s; it has %s%s%s%s", name, wanted, clock,
                    value_names(reader->values).text, value ? ". Record with --" : "",
                    value ? value_option(value) : "");
}

static bool account_for_flaws(struct native_reader *reader, const struct chunk_stream *stream)
{
    const bool is_growing = look_for_unended(reader) || source_has_grown(stream->source);
    const char *name = stream->source->name;
    const double size = (double)stream->source->size;

    if (reader->images.count == 0 && stream->newer_version)
        return complain("%s is in version %u of the format, and this sampler reads up to version "
                        "%d; use a newer one",
                        name, stream->newer_version, FORMAT_VERSION);
    if (reader->images.count == 0 && !is_growing && !stream->source->is_one_of_many)
        return complain("%s is %s: it has no complete chunk to read", name,
                        stream->damaged_bytes ? "damaged" : "truncated");

    lose_broken_ends(reader, stream, is_growing);
    reader->profile->recording.is_damaged |= stream->damaged_bytes > 0 ||
                                             reader->missing_chunks > 0 ||
                                             (stream->cut_bytes > 0 && !is_growing);
    if (stream->damaged_bytes > 0 || stream->cut_bytes > 0)
        blame_the_file_for_missing_ends(reader);
    if (stream->damaged_bytes > 0)
        profile_warn(reader->profile, "%s is damaged%s: %s of %s (%.1f%%) had to be skipped", name,
                     stream->newer_version ? ", or partly in a newer format" : "",
                     in_digits((double)stream->damaged_bytes).text, counted(size, "byte").text,
                     percent_of((double)stream->damaged_bytes, size));
    if (stream->cut_bytes > 0 && !is_growing)
        profile_warn(reader->profile,
                     "%s is truncated: its last %s (%.1f%%), and whatever came after, are missing "
                     "from the figures",
                     name, counted((double)stream->cut_bytes, "byte").text,
                     percent_of((double)stream->cut_bytes, size));
    if (reader->missing_chunks > 0)
        profile_warn(reader->profile, "%s is missing %s, and the figures lack what was there", name,
                     counted((double)reader->missing_chunks, "chunk").text);
    return true;
}

static bool read_native(struct profile *profile, const struct source *source)
{
    struct native_reader reader = {.profile = profile};
    struct chunk_stream stream = {.source = source};
    const bool ok = read_chunks(&reader, &stream) && account_for_flaws(&reader, &stream) &&
                    has_wanted_value(&reader, source->name);

    chunk_stream_free(&stream);
    native_reader_free(&reader);
    return ok;
}

const struct importer native_importer = {recognises, read_native};
