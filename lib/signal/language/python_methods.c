#include "signal/language/python_methods.h"

#include "signal/base/footprint.h"
#include "signal/base/intern.h"
#include "signal/language/python_lines.h"
#include "signal/state/notes.h"

enum {
    MAX_TABLES = 64,
    IDS_PER_TABLE = INTERN_MAX_ENTRIES + 1,
    MAX_NAME_BYTES = 512,
    MAX_TEXT_BYTES = 2048,
    CACHED_FRAMES = 8192,
    MAX_HASHED_LINE_BYTES = 128,
    MAX_LINE_TABLE_BYTES = 16 << 20,
};

/* The name, and then the file. */
struct method {
    uint32_t first_line;
    uint16_t name_size;
    uint16_t file_size;
    uint8_t text[MAX_TEXT_BYTES]; /* stored only as far as it is used */
};

struct cached_frame {
    _Atomic uint64_t frame;
    _Atomic uint64_t check; /* the key XOR the frame, so that halves of two writes match no key */
};

/* Each is mapped when it is first needed. */
static void *_Atomic tables[MAX_TABLES], *_Atomic frame_cache;

static _Atomic uintptr_t code_type;

struct code {
    uintptr_t address;
    struct python_string name, file;
    uint32_t first_line;
    uintptr_t lines;
    uint64_t fingerprint;
};

/* By name, since a program that embeds Python may have its own copy of PyCode_Type. */
static bool is_code_type(struct python_reader *reader, uintptr_t type)
{
    if (type != 0 && type == code_type)
        return true;
    const uintptr_t name = python_word(reader, type + TYPE_NAME);
    for (size_t i = 0; i < sizeof "code"; i++) {
        if (python_number(reader, name + i, 1) != (uint8_t) "code"[i])
            return false;
    }
    code_type = type;
    return true;
}

static uint64_t hash_string(struct python_reader *reader, uint64_t hash, uintptr_t object,
                            struct python_string *string)
{
    *string = python_string_at(reader, object);
    return python_hash(reader, hash, string->data, string->length * string->width);
}

static bool read_code(struct python_reader *reader, struct code *code)
{
    const struct python_layout *layout = reader->layout;
    const uintptr_t name = python_word(reader, code->address + layout->code_name);
    const uintptr_t file = python_word(reader, code->address + layout->code_file);

    code->first_line = (uint32_t)python_number(reader, code->address + layout->code_first_line, 4);
    code->lines = python_word(reader, code->address + layout->code_lines);
    /* Each is likely on a page of its own, and none in the cache. */
    __builtin_prefetch((const void *)name);
    __builtin_prefetch((const void *)file);
    __builtin_prefetch((const void *)code->lines);
    code->fingerprint = hash_string(reader, (uint64_t)code->first_line << 32, name, &code->name);
    code->fingerprint = hash_string(reader, code->fingerprint, file, &code->file);
    return code->name.width && code->file.width;
}

/* Not inlined, so that its large frame is touched only when a method is new. */
static __attribute__((noinline)) uint32_t
add_method(struct python_reader *reader, struct intern_table *table, const struct code *code)
{
    struct method method;
    struct sink text = sink_over(method.text, MAX_NAME_BYTES);

    method.first_line = code->first_line;
    python_string_copy(reader, code->name, &text);
    method.name_size = (uint16_t)text.size;
    text.capacity = sizeof method.text;
    python_string_copy(reader, code->file, &text);
    method.file_size = (uint16_t)(text.size - method.name_size);
    return intern_add(table, (struct bytes){&code->fingerprint, sizeof code->fingerprint},
                      (struct bytes){&method, offsetof(struct method, text) + text.size});
}

/* With no room, gives an id that has no name. */
static uint32_t method_of(struct python_reader *reader, const struct code *code)
{
    for (uint32_t i = 0; i < MAX_TABLES; i++) {
        struct intern_table *table = footprint_take_once(&tables[i], sizeof *table);
        if (!table)
            break;
        uint32_t id = intern_find(table, (struct bytes){&code->fingerprint, sizeof(uint64_t)});
        if (!id && (i + 1 == MAX_TABLES || !tables[i + 1]))
            id = add_method(reader, table, code);
        if (id)
            return PYTHON_METHOD | (i * IDS_PER_TABLE + id);
    }
    note_raise(NOTE_TOO_MANY_METHODS);
    return PYTHON_METHOD;
}

static struct address_range line_table_of(struct python_reader *reader, const struct code *code)
{
    const uintptr_t start = code->lines + BYTES_DATA;
    const size_t size = python_word(reader, code->lines + OBJECT_LENGTH);

    return (struct address_range){start, start + (size <= MAX_LINE_TABLE_BYTES ? size : 0)};
}

static uint64_t make_frame(struct python_reader *reader, const struct code *code,
                           struct address_range lines, uint64_t instruction)
{
    const uint64_t method = method_of(reader, code);
    const int64_t line = lines.low < lines.high
                             ? code->first_line + python_line_offset(reader, lines, instruction)
                             : 0;

    return frame_at(MODULE_MANAGED, method << FRAME_LINE_BITS |
                                        (line > 0 && line <= UINT16_MAX ? (uint64_t)line : 0));
}

/* The key is a hash of all that decides the frame. */
static uint64_t frame_of(struct python_reader *reader, const struct code *code,
                         uint64_t instruction)
{
    struct cached_frame *cache = footprint_take_once(&frame_cache, CACHED_FRAMES * sizeof *cache);
    const struct address_range lines = line_table_of(reader, code);
    const size_t size = lines.high - lines.low;
    const uint64_t place[] = {lines.low, size, instruction};
    const uint64_t key =
        python_hash(reader, intern_hash(code->fingerprint, (struct bytes){place, sizeof place}),
                    lines.low, size < MAX_HASHED_LINE_BYTES ? size : MAX_HASHED_LINE_BYTES);

    if (!cache)
        return make_frame(reader, code, lines, instruction);
    struct cached_frame *const cached = &cache[key % CACHED_FRAMES];
    uint64_t frame = cached->frame;
    if ((cached->check ^ frame) != key) {
        frame = make_frame(reader, code, lines, instruction);
        cached->frame = frame;
        cached->check = key ^ frame;
    }
    return frame;
}

/* In units of two bytes, or negative if the frame has not begun. */
static int64_t instruction_of(struct python_reader *reader, uintptr_t frame,
                              const struct python_call *call)
{
    const struct python_layout *layout = reader->layout;

    if (!layout->code_instructions) {
        const int32_t last = (int32_t)call->instruction;
        return last < 0 ? 0 : layout->minor == 9 ? last / 2 : last;
    }
    const bool is_generator =
        python_number(reader, frame + layout->frame_owner, 1) == OWNER_GENERATOR;
    const int64_t index = (int64_t)(call->instruction - call->code - layout->code_instructions) / 2;
    const int64_t first =
        (int64_t)python_number(reader, call->code + layout->code_first_traceable, 4);
    return index >= first || is_generator ? index : -1;
}

static bool name_call(struct python_reader *reader, uintptr_t frame, struct python_call *call)
{
    struct code code = {.address = call->code};
    const int64_t instruction = instruction_of(reader, frame, call);

    if (python_word(reader, code.address + OBJECT_REFERENCES) == 0 ||
        !is_code_type(reader, python_word(reader, code.address + OBJECT_TYPE)))
        return false;
    if (instruction < 0)
        return true;
    if (!read_code(reader, &code))
        return false;
    call->frame = frame_of(reader, &code, (uint64_t)instruction);
    return true;
}

bool python_name_frame(struct python_reader *reader, struct python_recent *recent,
                       uintptr_t address, uint64_t *frame)
{
    const struct python_layout *layout = reader->layout;
    const uintptr_t code = python_reference(reader, address + layout->frame_code);
    const uintptr_t at = address + layout->frame_instruction;
    const uint64_t instruction =
        layout->code_instructions ? python_word(reader, at) : python_number(reader, at, 4);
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

struct method_record python_describe(uint32_t id)
{
    const uint32_t number = id & ~PYTHON_METHOD;

    if (number == 0)
        return (struct method_record){.id = id};
    const struct method *method =
        intern_value(tables[number / IDS_PER_TABLE], number % IDS_PER_TABLE);
    return (struct method_record){
        .id = id,
        .name = {method->text, method->name_size},
        .file = {method->text + method->name_size, method->file_size},
        .language = LANGUAGE_PYTHON,
        .line = method->first_line,
    };
}
