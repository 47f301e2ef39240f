#include "signal/language/v8_objects.h"

#include "signal/base/intern.h"
#include "signal/base/text.h"
#include "signal/state/methods.h"

enum { NOT_AN_OBJECT = UINT16_MAX };

/* The bits of a string's type, and the places of its two fields. */
enum { SEQUENTIAL = 0, JOINED = 1, EXTERNAL = 2, SLICED = 3, FORM = 7 };
enum { ONE_BYTE = 8, HAS_NO_POINTER = 16, FIRST = 16, SECOND = 24 };

static int32_t integer_in(uintptr_t value)
{
    return (int32_t)(value >> 32);
}

/* An object that the collector is moving keeps its fields, but has its new address for a map. */
static uint32_t type_of(struct reader *reader, uintptr_t object)
{
    enum { MAP_TYPE = 12 };
    uintptr_t map = v8_field(reader, object, 0);

    if (map && !v8_is_object(map))
        map = read_word(reader, map);
    return v8_is_object(map) ? (uint32_t)read_number(reader, map - 1 + MAP_TYPE, 2) : NOT_AN_OBJECT;
}

static size_t length_of(struct reader *reader, uintptr_t string)
{
    enum { STRING_LENGTH = 12 };

    return type_of(reader, string) < reader->v8->first_non_string
               ? read_number(reader, string - 1 + STRING_LENGTH, 4)
               : 0;
}

/* A string is a tree. This gives the characters from `start` on that lie in a row, up to `end`; or
 * none, if they cannot be found. */
static struct characters piece_of(struct reader *reader, uintptr_t string, size_t start, size_t end)
{
    enum { MAX_DEPTH = 64 };
    size_t wanted = end - start;

    for (int depth = 0; depth < MAX_DEPTH; depth++) {
        const size_t length = length_of(reader, string);
        const uint32_t type = type_of(reader, string), form = type & FORM;
        const size_t width = type & ONE_BYTE ? 1 : 2;

        if (start >= length || (form == EXTERNAL && type & HAS_NO_POINTER))
            break;
        wanted = wanted < length - start ? wanted : length - start;
        if (form == SEQUENTIAL)
            return (struct characters){string - 1 + FIRST + start * width, wanted, width};
        const uintptr_t second = v8_field(reader, string, SECOND);
        if (form == EXTERNAL)
            return (struct characters){second + start * width, wanted, width};
        string = v8_field(reader, string, FIRST);
        if (form == SLICED) {
            start += (uint32_t)integer_in(second);
        } else if (form == JOINED && start >= length_of(reader, string)) {
            start -= length_of(reader, string);
            string = second;
        }
    }
    return (struct characters){0};
}

static void add_string(struct reader *reader, uintptr_t string, struct sink *text)
{
    struct characters piece;

    for (size_t at = 0; (piece = piece_of(reader, string, at, text->capacity)).length > 0;
         at += piece.length)
        read_text(reader, piece, text);
}

/* Negative if they cannot all be read. */
static int64_t count_newlines(struct reader *reader, uintptr_t string, size_t start, size_t end)
{
    int64_t count = 0;

    while (start < end) {
        const struct characters piece = piece_of(reader, string, start, end);
        const struct bytes bytes = read_bytes(reader, piece.data, piece.length * piece.width);
        const uint8_t *const byte = bytes.data;
        if (bytes.size == 0 || bytes.size < piece.width)
            return -1;
        for (size_t i = 0; i + piece.width <= bytes.size; i += piece.width, start++)
            count += byte[i] == '\n' && (piece.width == 1 || byte[i + 1] == 0);
    }
    return count;
}

/* V8 has no table of lines until something asks for one. A bundle may have megabytes of source, so
 * the line at the start of each block is cached. Returns 0 if it is not known. */
static int64_t line_at(struct reader *reader, uintptr_t script, uintptr_t id, size_t position)
{
    enum { BLOCK = 8192, MAX_POSITION = 64 << 20 };
    const uintptr_t source = v8_field(reader, script, reader->v8->script_name - WORD_BYTES);
    const uintptr_t lines_before = v8_field(reader, script, reader->v8->script_name + WORD_BYTES);
    const uint64_t identity[] = {id, length_of(reader, source), lines_before};
    const uint64_t key = intern_hash(0, (struct bytes){identity, sizeof identity});
    size_t block = position / BLOCK;
    uint64_t line = 0;

    if (position > MAX_POSITION)
        return 0;
    while (block > 0 && !(line = methods_cache_get(key + block)))
        block--;
    for (line += block == 0;; methods_cache_put(key + ++block, line)) {
        const bool is_last = block == position / BLOCK;
        const int64_t count =
            count_newlines(reader, source, block * BLOCK, is_last ? position : (block + 1) * BLOCK);
        if (count < 0)
            return 0;
        line += (uint64_t)count;
        if (is_last)
            return (int64_t)line + integer_in(lines_before);
    }
}

struct declaration {
    uintptr_t name, inferred_name; /* as `exports.f = () => {}` has */
    size_t position;
};

/* See scope-info.tq in V8. Since 12.7 or so, the position comes before the variables. */
static struct declaration declaration_in(struct reader *reader, uintptr_t scope)
{
    enum { FLAGS = 8, VARIABLE_COUNT = 24, EARLY_POSITION = 32 };
    enum { HAS_NAME = 3 << 12, HAS_INFERRED_NAME = 1 << 14 };
    const uintptr_t flag_word = v8_field(reader, scope, FLAGS);
    const uintptr_t flags = flag_word | flag_word >> 32; /* in either half */
    const size_t count = (uint32_t)integer_in(v8_field(reader, scope, VARIABLE_COUNT));
    const uintptr_t first = (1 + reader->v8->scope_first_variable) * (uintptr_t)WORD_BYTES;
    /* Each variable has a name and a number. Many names are kept in a table instead. */
    const bool has_table = count > 0 && type_of(reader, v8_field(reader, scope, first)) >=
                                            reader->v8->first_non_string;
    uintptr_t next = first + ((has_table ? 1 : count) + count) * WORD_BYTES;
    struct declaration found = {0};

    if (flags & HAS_NAME) {
        const uintptr_t word = v8_field(reader, scope, next);
        if (word && !v8_is_object(word)) /* before V8 10, the place of `this` */
            next += WORD_BYTES;
        found.name = v8_field(reader, scope, next);
        next += 2 * WORD_BYTES;
    }
    if (flags & HAS_INFERRED_NAME) {
        found.inferred_name = v8_field(reader, scope, next);
        next += WORD_BYTES;
    }
    found.position = (uint32_t)integer_in(
        v8_field(reader, scope, first > EARLY_POSITION ? EARLY_POSITION : next));
    return found;
}

/* Not inlined, so that its large frame is touched only when the cache misses. */
static NOT_INLINED uint64_t make_frame(struct reader *reader, uintptr_t script,
                                       struct declaration function, int64_t line)
{
    char name_room[METHOD_NAME_BYTES], file_room[METHOD_FILE_BYTES];
    struct sink name = TEXT_IN(name_room), url = TEXT_IN(file_room);

    add_string(reader, v8_field(reader, script, reader->v8->script_name), &url);
    const char *file = text_finish(&url), *base = file;
    if (url.size > strlen("file://") && memcmp(file, "file://", strlen("file://")) == 0)
        file += strlen("file://");
    for (const char *letter = file; *letter; letter++)
        base = *letter == '/' ? letter + 1 : base;

    add_string(reader, length_of(reader, function.name) ? function.name : function.inferred_name,
               &name);
    if (name.size == 0) {
        text_add(&name, "(anonymous ");
        text_add(&name, base);
        text_add(&name, ":");
        text_add_number(&name, line > 0 ? (uint64_t)line : 0, 10, 0);
        text_add(&name, ")");
    }
    return methods_frame(&(struct method_record){0, sink_contents(&name), bytes_of_text(file),
                                                 LANGUAGE_JAVASCRIPT,
                                                 line > 0 ? (uint64_t)line : 0},
                         0);
}

/* While a large string survives a young collection, its map is hidden. */
static bool is_source_hidden(struct reader *reader, uintptr_t script)
{
    const uintptr_t source = v8_field(reader, script, reader->v8->script_name - WORD_BYTES);
    const uint32_t type = type_of(reader, source);

    return type == NOT_AN_OBJECT ||
           (type < reader->v8->first_non_string && (type & FORM) == JOINED &&
            type_of(reader, v8_field(reader, source, FIRST)) == NOT_AN_OBJECT);
}

static uint64_t frame_of(struct reader *reader, uintptr_t function)
{
    enum { DEBUG_INFO_SCRIPT = 24 };
    const struct v8 *const v8 = reader->v8;
    const uintptr_t shared = v8_field(reader, function, v8->function_shared);
    const uintptr_t scope = v8_field(reader, shared, v8->shared_scope);
    uintptr_t script = v8_field(reader, shared, v8->shared_script);

    if (type_of(reader, shared) != v8->shared_type || type_of(reader, scope) != v8->scope_type)
        return 0;
    if (type_of(reader, script) != v8->script_type) /* a debugger or coverage may stand between */
        script = v8_field(reader, script, DEBUG_INFO_SCRIPT);
    if (type_of(reader, script) != v8->script_type)
        return 0;

    /* Objects move, but no two scripts of a heap have one id. */
    const uintptr_t id = v8_field(reader, script, v8->script_line_ends + WORD_BYTES);
    const struct declaration declaration = declaration_in(reader, scope);
    const uint64_t identity[] = {id, scope, declaration.position};
    const uint64_t key = intern_hash(0, (struct bytes){identity, sizeof identity});
    uint64_t frame = methods_cache_get(key);

    if (!frame) {
        const int64_t line = line_at(reader, script, id, declaration.position);
        if (line == 0 && is_source_hidden(reader, script))
            return 0;
        frame = make_frame(reader, script, declaration, line);
        if (line != 0) /* the collector may have been moving the source */
            methods_cache_put(key, frame);
    }
    return frame;
}

/* What a function points to is alive, and asking the kernel about each page would be most of the
 * cost of a sample. So those reads are left to the walk's fault guard. */
uint64_t v8_frame_of(struct reader *reader, uintptr_t function)
{
    enum { FUNCTION_TYPES = 32 };
    const struct address_range safe = reader->memory.safe;

    if (type_of(reader, function) - reader->v8->function_type >= FUNCTION_TYPES)
        return 0;
    reader->memory.safe = (struct address_range){PAGE_BYTES, UINTPTR_MAX};
    const uint64_t frame = frame_of(reader, function);
    reader->memory.safe = safe;
    return frame;
}
