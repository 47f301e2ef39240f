#include "export/pack.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "base/gzip.h"
#include "base/message.h"
#include "base/pack_schema.h"
#include "base/protobuf.h"
#include "format/sink.h"

struct written_text {
    const char *text;
};

/* Each thing is written when it is first needed, and then known by its number in the file. */
struct writer {
    const struct profile *profile;
    protobuf names;
    TABLE(struct written_text) texts;
    uint32_t *modules, *functions, *frames; /* by the profile's ids; 0 until written */
    uint32_t module_count, function_count, frame_count;
};

static void write_checked(FILE *out, struct bytes bytes, uLong *checksum)
{
    *checksum = crc32_z(*checksum, bytes.data, bytes.size);
    fwrite(bytes.data, 1, bytes.size, out);
}

static void write_number(FILE *out, uint64_t number, uLong *checksum)
{
    uint8_t buffer[VARINT_MAX_BYTES];
    struct sink sink = sink_over(buffer, sizeof buffer);

    sink_varint(&sink, number);
    write_checked(out, sink_contents(&sink), checksum);
}

static void write_part(FILE *out, enum pack_part_kind kind, const char *name, struct bytes contents)
{
    uint8_t buffer[sizeof(uint32_t)];
    struct sink end = sink_over(buffer, sizeof buffer);
    uLong checksum = 0;

    write_checked(out, bytes_of_text(PACK_MAGIC), &checksum);
    write_number(out, PACK_VERSION, &checksum);
    write_number(out, kind, &checksum);
    write_number(out, strlen(name), &checksum);
    write_checked(out, bytes_of_text(name), &checksum);
    write_number(out, contents.size, &checksum);
    write_checked(out, contents, &checksum);
    sink_fixed(&end, checksum, sizeof buffer);
    fwrite(buffer, 1, sizeof buffer, out);
}

void pack_write_profile(FILE *out, const char *name, struct bytes contents)
{
    write_part(out, PACK_PROFILE, name, contents);
}

static uint64_t put_text(struct writer *writer, const char *text)
{
    const struct written_text entry = {text};
    const size_t known = writer->texts.count;

    if (!*text)
        return 0;
    const uint32_t id = table_intern(&writer->texts, &entry, text);
    if (id == known)
        protobuf_put_bytes(&writer->names, PACK_TEXT,
                           (struct bytes){text, strnlen(text, MAX_NAME_BYTES)});
    return id + 1;
}

static uint64_t put_module(struct writer *writer, uint32_t id)
{
    const struct module *module = &writer->profile->modules.items[id];
    uint64_t fields[PACK_MODULE_FIELDS] = {0};

    if (writer->modules[id])
        return writer->modules[id];
    fields[PACK_MODULE_PATH] = put_text(writer, module->path);
    fields[PACK_MODULE_BUILD_ID] = put_text(writer, module->build_id);
    fields[PACK_MODULE_FILE_SIZE] = module->file_size;
    fields[PACK_MODULE_CHECKSUM] = module->checksum;
    fields[PACK_MODULE_CODE_ADDRESS] = module->code_address;
    fields[PACK_MODULE_CODE_OFFSET] = module->code_offset;
    fields[PACK_MODULE_MODIFIED_S] = module->modified_s;
    fields[PACK_MODULE_HAS_FILE_OFFSETS] = module->has_file_offsets;
    protobuf_put_numbers(&writer->names, PACK_MODULE, fields, LENGTH(fields));
    return writer->modules[id] = ++writer->module_count;
}

static uint64_t put_function(struct writer *writer, uint32_t id)
{
    const struct function *function = &writer->profile->functions.items[id];
    uint64_t fields[PACK_FUNCTION_FIELDS] = {0};

    if (writer->functions[id])
        return writer->functions[id];
    fields[PACK_FUNCTION_NAME] = put_text(writer, function->name);
    fields[PACK_FUNCTION_MODULE] = put_text(writer, function->binary);
    fields[PACK_FUNCTION_FILE] = put_text(writer, function->file);
    fields[PACK_FUNCTION_SYMBOL] = put_text(writer, function->symbol);
    fields[PACK_FUNCTION_LINE] = function->line;
    fields[PACK_FUNCTION_IS_UNNAMED] = function->kind == FUNCTION_UNNAMED;
    protobuf_put_numbers(&writer->names, PACK_FUNCTION, fields, LENGTH(fields));
    return writer->functions[id] = ++writer->function_count;
}

static uint64_t put_frame(struct writer *writer, uint32_t id)
{
    const struct frame *frame = &writer->profile->frames.items[id];
    uint64_t fields[PACK_FRAME_FIELDS] = {0};

    if (id == 0 || writer->frames[id])
        return writer->frames[id];
    fields[PACK_FRAME_FUNCTION] = put_function(writer, frame->function);
    fields[PACK_FRAME_FILE] = put_text(writer, frame->file);
    fields[PACK_FRAME_LINE] = frame->line;
    fields[PACK_FRAME_INLINED_INTO] = put_frame(writer, frame->inlined_into);
    protobuf_put_numbers(&writer->names, PACK_FRAME, fields, LENGTH(fields));
    return writer->frames[id] = ++writer->frame_count;
}

/* A lost binary's stand-in is left out, so that whoever reads the pack looks, and is warned. */
static void put_place(struct writer *writer, struct location named, struct location as_read)
{
    uint64_t fields[PACK_PLACE_FIELDS] = {0};

    if (as_read.frame || (writer->profile->modules.items[named.module].has_lost_names &&
                          function_of(writer->profile, named.frame)->kind == FUNCTION_UNNAMED))
        return;
    fields[PACK_PLACE_MODULE] = put_module(writer, named.module);
    fields[PACK_PLACE_ADDRESS] = as_read.address;
    fields[PACK_PLACE_FRAME] = put_frame(writer, named.frame);
    fields[PACK_PLACE_SHIFT] = named.address - as_read.address;
    protobuf_put_numbers(&writer->names, PACK_PLACE, fields, LENGTH(fields));
}

static void put_vanished(struct writer *writer, const struct process *process)
{
    const uint64_t fields[PACK_VANISHED_FIELDS] = {
        [PACK_VANISHED_RUN] = process->run, [PACK_VANISHED_IMAGE] = process->image};

    if (process->state == PROCESS_VANISHED)
        protobuf_put_numbers(&writer->names, PACK_VANISHED, fields, LENGTH(fields));
}

static bool write_compressed(FILE *out, const protobuf *names)
{
    char *stored = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&stored, &size);
    const bool is_compressed =
        memory && gzip_write(memory, (struct bytes){names->items ? names->items : (uint8_t *)"",
                                                    names->count});
    const bool is_whole =
        (memory && fclose(memory) == 0) || complain("cannot pack the symbols: %s", strerror(errno));

    if (is_compressed && is_whole)
        write_part(out, PACK_NAMES, "", (struct bytes){stored, size});
    free(stored);
    return is_compressed && is_whole;
}

bool pack_write_symbols(FILE *out, const struct profile *profile, const struct location *as_read)
{
    struct writer writer = {.profile = profile,
                            .modules = allocate(profile->modules.count, sizeof(uint32_t)),
                            .functions = allocate(profile->functions.count, sizeof(uint32_t)),
                            .frames = allocate(profile->frames.count, sizeof(uint32_t))};

    for (size_t id = 1; id < profile->locations.count; id++)
        put_place(&writer, profile->locations.items[id], as_read[id]);
    FOR_EACH (process, &profile->processes)
        put_vanished(&writer, process);
    const bool ok = write_compressed(out, &writer.names);

    array_free(&writer.names);
    table_free(&writer.texts);
    free(writer.modules);
    free(writer.functions);
    free(writer.frames);
    return ok;
}
