/* The names in a pack. An entry refers only to earlier ones, so one pass checks them all. */
#include "base/pack_schema.h"
#include "base/protobuf.h"
#include "import/pack.h"

enum { MOST_FIELDS = PACK_MODULE_FIELDS, MAX_INLINING = 1 << 10, MAX_ENTRIES = 1 << 24 };
_Static_assert((int)PACK_FUNCTION_FIELDS <= MOST_FIELDS, "every entry fits");

/* Each use of a text costs its length, and a small file could use a long one very often. */
static const uint64_t MAX_TEXT_IN_USE = UINT64_C(1) << 32;

struct reader {
    struct packed_symbols *names;
    ARRAY(struct bytes) texts;
    id_array modules, functions, frames; /* from the file's numbers to the ids in `names` */
    id_array depths;                     /* of the file's frames */
    uint64_t text_in_use;
    bool has_failed;
};

static const char *text_at(struct reader *reader, uint64_t number)
{
    reader->has_failed |= number >= reader->texts.count;
    const struct bytes text = reader->texts.items[reader->has_failed ? 0 : number];

    reader->text_in_use += text.size;
    reader->has_failed |= reader->text_in_use > MAX_TEXT_IN_USE;
    return text.data;
}

/* Numbers start at 1. */
static uint32_t id_at(struct reader *reader, const id_array *ids, uint64_t number)
{
    reader->has_failed |= number == 0 || number > ids->count;
    return reader->has_failed ? 0 : ids->items[number - 1];
}

static void add_text(struct reader *reader, struct bytes text)
{
    reader->has_failed |= text.size > MAX_NAME_BYTES;
    array_push(&reader->texts, (struct bytes){pool_intern(&reader->names->texts, text), text.size});
}

static void add_module(struct reader *reader, const uint64_t *fields)
{
    const struct module module = {.path = text_at(reader, fields[PACK_MODULE_PATH]),
                                  .build_id = text_at(reader, fields[PACK_MODULE_BUILD_ID]),
                                  .file_size = fields[PACK_MODULE_FILE_SIZE],
                                  .checksum = fields[PACK_MODULE_CHECKSUM],
                                  .code_address = fields[PACK_MODULE_CODE_ADDRESS],
                                  .code_offset = fields[PACK_MODULE_CODE_OFFSET],
                                  .modified_s = fields[PACK_MODULE_MODIFIED_S],
                                  .has_file_offsets = fields[PACK_MODULE_HAS_FILE_OFFSETS] != 0};

    array_push(&reader->modules, table_intern(&reader->names->modules, &module, has_file_offsets));
}

static void add_function(struct reader *reader, const uint64_t *fields)
{
    const struct function function = {.name = text_at(reader, fields[PACK_FUNCTION_NAME]),
                                      .module = text_at(reader, fields[PACK_FUNCTION_MODULE]),
                                      .file = text_at(reader, fields[PACK_FUNCTION_FILE]),
                                      .symbol = text_at(reader, fields[PACK_FUNCTION_SYMBOL]),
                                      .line = (uint32_t)fields[PACK_FUNCTION_LINE],
                                      .kind = fields[PACK_FUNCTION_IS_UNNAMED] ? FUNCTION_UNNAMED
                                                                               : FUNCTION_NATIVE};

    array_push(&reader->functions, (unsigned)reader->names->functions.count);
    array_push(&reader->names->functions, function);
}

static void add_frame(struct reader *reader, const uint64_t *fields)
{
    const uint64_t outer = fields[PACK_FRAME_INLINED_INTO];
    const unsigned depth = outer ? id_at(reader, &reader->depths, outer) + 1 : 1;
    const struct frame frame = {.file = text_at(reader, fields[PACK_FRAME_FILE]),
                                .function =
                                    id_at(reader, &reader->functions, fields[PACK_FRAME_FUNCTION]),
                                .line = (uint32_t)fields[PACK_FRAME_LINE],
                                .inlined_into = outer ? id_at(reader, &reader->frames, outer) : 0};

    reader->has_failed |= depth > MAX_INLINING;
    array_push(&reader->depths, depth);
    array_push(&reader->frames, (unsigned)reader->names->frames.count);
    array_push(&reader->names->frames, frame);
}

static void add_place(struct reader *reader, const uint64_t *fields)
{
    const struct packed_place place = {
        .address = fields[PACK_PLACE_ADDRESS],
        .module = id_at(reader, &reader->modules, fields[PACK_PLACE_MODULE]),
        .frame = id_at(reader, &reader->frames, fields[PACK_PLACE_FRAME]),
        .shift = fields[PACK_PLACE_SHIFT]};

    table_intern(&reader->names->places, &place, module);
}

static void add_vanished(struct reader *reader, const uint64_t *fields)
{
    const struct packed_process process = {fields[PACK_VANISHED_IMAGE],
                                           (uint32_t)fields[PACK_VANISHED_RUN]};

    table_intern(&reader->names->vanished, &process, run);
}

static void add_entry(struct reader *reader, const struct field *field)
{
    static void (*const adders[])(struct reader *, const uint64_t *) = {
        [PACK_MODULE] = add_module, [PACK_FUNCTION] = add_function, [PACK_FRAME] = add_frame,
        [PACK_PLACE] = add_place,   [PACK_VANISHED] = add_vanished,
    };
    uint64_t fields[MOST_FIELDS] = {0};

    if (field->number == PACK_TEXT) {
        add_text(reader, field->bytes);
    } else if (field->number < LENGTH(adders) && adders[field->number]) {
        reader->has_failed |= !protobuf_read_numbers(field->bytes, fields, LENGTH(fields));
        adders[field->number](reader, fields);
    }
}

bool pack_read_symbols(struct bytes message, struct packed_symbols *names)
{
    struct reader reader = {.names = names};
    struct cursor cursor = cursor_over(message);
    size_t entries = 0;

    if (names->frames.count == 0)
        array_push(&names->frames, (struct frame){0});
    add_text(&reader, (struct bytes){"", 0});
    for (struct field field; !reader.has_failed && protobuf_next(&cursor, &field);) {
        add_entry(&reader, &field);
        reader.has_failed |= ++entries > MAX_ENTRIES;
    }
    array_free(&reader.texts);
    array_free(&reader.modules);
    array_free(&reader.functions);
    array_free(&reader.frames);
    array_free(&reader.depths);
    return !reader.has_failed && !cursor.failed;
}
