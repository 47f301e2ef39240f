#include "signal/language/python_methods.h"

#include "signal/base/intern.h"
#include "signal/language/python_lines.h"
#include "signal/state/methods.h"

enum { MAX_HASHED_LINE_BYTES = 128, MAX_LINE_TABLE_BYTES = 16 << 20 };

struct code {
    uintptr_t address;
    struct characters name, file;
    uint32_t first_line;
    uintptr_t lines;
    uint64_t fingerprint;
};

/* By name, since a program that embeds Python may have its own copy of PyCode_Type. */
static bool is_code_type(struct reader *reader, uintptr_t type)
{
    if (type != 0 && type == reader->python->code_type)
        return true;
    const uintptr_t name = read_word(reader, type + TYPE_NAME);
    for (size_t i = 0; i < sizeof "code"; i++) {
        if (read_number(reader, name + i, 1) != (uint8_t) "code"[i])
            return false;
    }
    reader->python->code_type = type;
    return true;
}

static uint64_t hash_string(struct reader *reader, uint64_t hash, uintptr_t object,
                            struct characters *string)
{
    *string = python_string_at(reader, object);
    return read_hash(reader, hash, string->data, string->length * string->width);
}

static bool read_code(struct reader *reader, struct code *code)
{
    const struct python_layout *layout = reader->python->layout;
    const uintptr_t name = read_word(reader, code->address + layout->code_name);
    const uintptr_t file = read_word(reader, code->address + layout->code_file);

    code->first_line = (uint32_t)read_number(reader, code->address + layout->code_first_line, 4);
    code->lines = read_word(reader, code->address + layout->code_lines);
    /* Each is likely on a page of its own, and none in the cache. */
    __builtin_prefetch((const void *)name);
    __builtin_prefetch((const void *)file);
    __builtin_prefetch((const void *)code->lines);
    code->fingerprint = hash_string(reader, (uint64_t)code->first_line << 32, name, &code->name);
    code->fingerprint = hash_string(reader, code->fingerprint, file, &code->file);
    return code->name.width && code->file.width;
}

static struct address_range line_table_of(struct reader *reader, const struct code *code)
{
    const uintptr_t start = code->lines + BYTES_DATA;
    const size_t size = read_word(reader, code->lines + OBJECT_LENGTH);

    return (struct address_range){start, start + (size <= MAX_LINE_TABLE_BYTES ? size : 0)};
}

/* Not inlined, so that its large frame is touched only when the cache misses. */
static NOT_INLINED uint64_t make_frame(struct reader *reader, const struct code *code,
                                       struct address_range lines, uint64_t instruction)
{
    char name_room[METHOD_NAME_BYTES], file_room[METHOD_FILE_BYTES];
    struct sink name = sink_over(name_room, sizeof name_room);
    struct sink file = sink_over(file_room, sizeof file_room);

    read_text(reader, code->name, &name);
    read_text(reader, code->file, &file);
    return methods_frame(&(struct method_record){0, sink_contents(&name), sink_contents(&file),
                                                 LANGUAGE_PYTHON, code->first_line},
                         lines.low < lines.high
                             ? code->first_line + python_line_offset(reader, lines, instruction)
                             : 0);
}

/* The key is a hash of all that decides the frame. */
static uint64_t frame_of(struct reader *reader, const struct code *code, uint64_t instruction)
{
    const struct address_range lines = line_table_of(reader, code);
    const size_t size = lines.high - lines.low;
    const uint64_t place[] = {lines.low, size, instruction};
    const uint64_t key =
        read_hash(reader, intern_hash(code->fingerprint, (struct bytes){place, sizeof place}),
                  lines.low, size < MAX_HASHED_LINE_BYTES ? size : MAX_HASHED_LINE_BYTES);
    uint64_t frame = methods_cache_get(key);

    if (!frame) {
        frame = make_frame(reader, code, lines, instruction);
        methods_cache_put(key, frame);
    }
    return frame;
}

/* In units of two bytes, or negative if the frame has not begun. */
static int64_t instruction_of(struct reader *reader, uintptr_t frame,
                              const struct python_call *call)
{
    const struct python_layout *layout = reader->python->layout;

    if (!layout->code_instructions) {
        const int32_t last = (int32_t)call->instruction;
        return last < 0 ? 0 : layout->minor == 9 ? last / 2 : last;
    }
    const bool is_generator =
        read_number(reader, frame + layout->frame_owner, 1) == OWNER_GENERATOR;
    const int64_t index = (int64_t)(call->instruction - call->code - layout->code_instructions) / 2;
    const int64_t first =
        (int64_t)read_number(reader, call->code + layout->code_first_traceable, 4);
    return index >= first || is_generator ? index : -1;
}

static bool name_call(struct reader *reader, uintptr_t frame, struct python_call *call)
{
    struct code code = {.address = call->code};
    const int64_t instruction = instruction_of(reader, frame, call);

    if (read_word(reader, code.address + OBJECT_REFERENCES) == 0 ||
        !is_code_type(reader, read_word(reader, code.address + OBJECT_TYPE)))
        return false;
    if (instruction < 0)
        return true;
    if (!read_code(reader, &code))
        return false;
    call->frame = frame_of(reader, &code, (uint64_t)instruction);
    return true;
}

bool python_name_frame(struct reader *reader, struct python_recent *recent, uintptr_t address,
                       uint64_t *frame)
{
    const struct python_layout *layout = reader->python->layout;
    const uintptr_t code = python_reference(reader, address + layout->frame_code);
    const uintptr_t at = address + layout->frame_instruction;
    const uint64_t instruction =
        layout->code_instructions ? read_word(reader, at) : read_number(reader, at, 4);
    struct python_call *const call =
        &recent->calls[(code / 16 + instruction / 2) % PYTHON_RECENT_CALLS];

    if (!call->frame || call->code != code || call->instruction != instruction) {
        *call = (struct python_call){code, instruction, 0};
        if (!name_call(reader, address, call))
            return false;
    }
    *frame = call->frame;
    return true;
}
