#include "symbols/elf/go_table.h"

#include <string.h>

#define BUILD_INFO_MARK "\xff Go buildinf:"

/* What differs between versions: sizes and offsets, in a function's record and an inlined call's.
 */
struct go_layout {
    uint32_t magic;
    uint8_t function_size, call_size, call_name, call_site;
    bool has_first_lines;
};

static const struct go_layout layouts[] = {
    {0xfffffff0, 40, 20, 12, 16, false}, /* 1.18 */
    {0xfffffff1, 44, 16, 4, 8, true},    /* 1.20 */
};

/* Offsets in a function's record, and in an inlined call's. */
enum { NAME = 4, FILES = 20, LINES = 24, TABLE_COUNT = 28, UNIT = 32, FIRST_LINE = 36 };
enum { CALL_FIRST_LINE = 12 };

/* Among the tables and the data that follow a function's record. */
enum { INLINE_INDEX_TABLE = 2, INLINE_TREE_DATA = 3 };

/* Words of the runtime's moduledata. New versions add words before the last of these. */
enum { WORD = 8, MODULE_MAX_PC = 21, MODULE_TEXT = 22, MODULE_FUNCTION_DATA = 38 };
enum { MOST_ADDED_WORDS = 12, MOST_HEADER_BYTES = 256, CALLS_TO_CHECK = 64 };

struct go_function {
    uint64_t record; /* its offset in `functions` */
    uint64_t start, size;
};

struct call {
    uint32_t name, site, first_line;
};

static struct cursor cursor_at(struct bytes bytes, uint64_t offset)
{
    struct cursor cursor = cursor_over(bytes);

    cursor_take(&cursor, offset);
    return cursor;
}

static uint32_t number_at(struct bytes bytes, uint64_t offset)
{
    struct cursor cursor = cursor_at(bytes, offset);

    return (uint32_t)cursor_fixed(&cursor, 4);
}

static uint32_t field(const struct go_table *table, struct go_function function, uint64_t offset)
{
    return number_at(table->functions, function.record + offset);
}

static struct go_function function_numbered(const struct go_table *table, uint64_t index)
{
    const uint32_t start = number_at(table->functions, index * 8);

    return (struct go_function){number_at(table->functions, index * 8 + 4), table->text + start,
                                number_at(table->functions, index * 8 + 8) - start};
}

/* A table is a run of steps, each a change of value and a length of code. Gives -1 past its end. */
static int64_t value_at(const struct go_table *table, uint32_t steps, uint64_t offset)
{
    struct cursor cursor = cursor_at(table->values, steps);
    uint32_t value = UINT32_MAX;

    for (uint64_t end = 0; steps && !cursor.failed;) {
        const uint32_t change = (uint32_t)cursor_varint(&cursor);
        if (change == 0 && end > 0)
            break;
        value += -(change & 1) ^ change >> 1;
        end += cursor_varint(&cursor) * table->quantum;
        if (offset < end)
            return (int32_t)value;
    }
    return -1;
}

/* The offset of the function's inlined calls in the module's function data, or UINT32_MAX. */
static uint32_t inline_tree_of(const struct go_table *table, struct go_function function)
{
    const uint64_t size = table->layout->function_size;
    const uint64_t tables = field(table, function, TABLE_COUNT);
    const uint32_t data_count = field(table, function, size - 4) >> 24;

    if (tables <= INLINE_INDEX_TABLE || data_count <= INLINE_TREE_DATA)
        return UINT32_MAX;
    return field(table, function, size + (tables + INLINE_TREE_DATA) * 4);
}

/* Returns whether what it has read can be an inlined call. */
static bool read_call(const struct go_table *table, struct go_function function, uint64_t index,
                      struct call *call)
{
    const struct go_layout *layout = table->layout;
    struct cursor cursor =
        elf_bytes_at(table->elf, table->function_data + inline_tree_of(table, function) +
                                     index * layout->call_size);
    const struct bytes record = cursor_take(&cursor, layout->call_size);

    *call =
        (struct call){number_at(record, layout->call_name), number_at(record, layout->call_site),
                      layout->has_first_lines ? number_at(record, CALL_FIRST_LINE) : 0};
    return !cursor.failed && call->site < function.size && *text_within(table->names, call->name) &&
           (call->name == 0 || !*text_within(table->names, call->name - 1));
}

static bool has_sound_calls(const struct go_table *table)
{
    struct call call;

    for (uint64_t i = 0, checked = 0; i < table->count && checked < CALLS_TO_CHECK; i++) {
        const struct go_function function = function_numbered(table, i);
        if (inline_tree_of(table, function) == UINT32_MAX)
            continue;
        if (!read_call(table, function, 0, &call))
            return false;
        checked++;
    }
    return true;
}

static struct bytes next_part(Elf *elf, uint64_t header, struct cursor *offsets)
{
    const struct cursor part = elf_bytes_at(elf, header + cursor_fixed(offsets, WORD));

    return (struct bytes){part.at, part.left};
}

/* A moduledata starts with the addresses of the table's header and of the names that follow it. */
static bool read_module(struct go_table *table, struct dynamic *dynamic, uint64_t module)
{
    const uint64_t start = dynamic_word(dynamic, module);

    if (dynamic_word(dynamic, module + WORD) - start > MOST_HEADER_BYTES)
        return false;
    struct cursor header = elf_bytes_at(table->elf, start);
    const uint64_t magic = cursor_fixed(&header, 6);
    table->layout = NULL;
    for (size_t i = 0; i < LENGTH(layouts); i++)
        table->layout = layouts[i].magic == magic ? &layouts[i] : table->layout;
    table->quantum = cursor_fixed(&header, 1);
    if (!table->layout || cursor_fixed(&header, 1) != WORD)
        return false;

    table->count = cursor_fixed(&header, WORD);
    cursor_take(&header, (uint64_t)2 * WORD); /* the count of files, and a copy of `text` */
    table->names = next_part(table->elf, start, &header);
    table->units = next_part(table->elf, start, &header);
    table->files = next_part(table->elf, start, &header);
    table->values = next_part(table->elf, start, &header);
    table->functions = next_part(table->elf, start, &header);
    table->text = dynamic_word(dynamic, module + (uint64_t)MODULE_TEXT * WORD);
    if (table->count >= table->functions.size / 8 ||
        function_numbered(table, table->count).start !=
            dynamic_word(dynamic, module + (uint64_t)MODULE_MAX_PC * WORD))
        return false;

    for (uint64_t added = 0; added <= MOST_ADDED_WORDS; added++) {
        table->function_data =
            dynamic_word(dynamic, module + (MODULE_FUNCTION_DATA + added) * WORD);
        if (has_sound_calls(table))
            return true;
    }
    return false;
}

static bool is_data(const GElf_Phdr *segment)
{
    return segment->p_type == PT_LOAD && segment->p_flags & PF_W;
}

/* Neither the table nor the moduledata is sure to have a section or a symbol of its own. */
struct go_table go_table_of(struct dynamic *dynamic)
{
    struct go_table table = {.elf = dynamic->elf};
    GElf_Phdr segment;

    for (int i = 0; !table.is_go && gelf_getphdr(table.elf, i, &segment); i++) {
        const struct cursor data = elf_bytes_at(table.elf, segment.p_vaddr);
        table.is_go = is_data(&segment) &&
                      memmem(data.at, data.left, BUILD_INFO_MARK, strlen(BUILD_INFO_MARK));
    }
    for (int i = 0; table.is_go && gelf_getphdr(table.elf, i, &segment); i++) {
        const size_t size = is_data(&segment) ? elf_bytes_at(table.elf, segment.p_vaddr).left : 0;
        for (uint64_t offset = -segment.p_vaddr % WORD; offset < size; offset += WORD) {
            if (read_module(&table, dynamic, segment.p_vaddr + offset))
                return table;
        }
    }
    table.count = 0;
    return table;
}

static struct go_function function_at(const struct go_table *table, uint64_t address)
{
    uint64_t low = 0, high = table->count;

    while (low + 1 < high) {
        const uint64_t middle = (low + high) / 2;
        if (function_numbered(table, middle).start <= address)
            low = middle;
        else
            high = middle;
    }
    return function_numbered(table, low);
}

static const char *file_at(const struct go_table *table, struct go_function function,
                           uint64_t offset)
{
    const int64_t number = value_at(table, field(table, function, FILES), offset);
    const uint64_t entry = field(table, function, UNIT) + (uint64_t)number;

    return number < 0 ? "" : text_within(table->files, number_at(table->units, entry * 4));
}

size_t go_table_find(const struct go_table *table, uint64_t address,
                     struct go_frame frames[MAX_GO_FRAMES])
{
    if (table->count == 0)
        return 0;
    const struct go_function function = function_at(table, address);
    uint64_t offset = address - function.start;

    if (offset >= function.size)
        return 0;
    const uint32_t lines = field(table, function, LINES);
    const uint32_t indexes =
        inline_tree_of(table, function) == UINT32_MAX
            ? 0
            : field(table, function, table->layout->function_size + INLINE_INDEX_TABLE * 4U);

    for (size_t count = 0; count < MAX_GO_FRAMES;) {
        const int64_t line = value_at(table, lines, offset);
        const int64_t index = value_at(table, indexes, offset);
        struct call call = {.name = field(table, function, NAME)};
        if (line < 0 || (index >= 0 && !read_call(table, function, (uint64_t)index, &call)))
            break;
        if (index < 0)
            call.first_line = table->layout->has_first_lines ? field(table, function, FIRST_LINE)
                                                             : (uint32_t)value_at(table, lines, 0);
        frames[count++] =
            (struct go_frame){text_within(table->names, call.name),
                              file_at(table, function, offset), (uint32_t)line, call.first_line};
        if (index < 0)
            return count;
        offset = call.site;
    }
    return 0;
}

uint64_t go_table_bounds(const struct go_table *table, uint64_t address, uint64_t *start)
{
    if (table->count == 0)
        return 0;
    const struct go_function function = function_at(table, address);
    *start = function.start;
    return function.size;
}
