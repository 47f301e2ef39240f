#include "import/code_map.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "import/foreign/foreign_name.h"
#include "settings/duration.h"

/* A range is filed under the finest grid whose cells are as large as it is, so it touches at most
 * two cells, and a search looks at one cell of each grid. */
enum { FINEST_GRID_BITS = 8, GRID_STEP_BITS = 4 };

static struct code_bucket bucket_at(uint64_t address, unsigned grid_bits)
{
    return (struct code_bucket){(address >> grid_bits) << 8 | grid_bits, NOT_FOUND};
}

void code_map_add(struct code_map *map, const struct code_record *code)
{
    unsigned bits = FINEST_GRID_BITS;

    if (code->size == 0 || (code->address | code->size) >> FRAME_ADDRESS_BITS)
        return;
    while (code->size > UINT64_C(1) << bits)
        bits += GRID_STEP_BITS;

    const char *name = arena_copy(&map->names, code->name.data, code->name.size);
    const uint64_t last = code->address + code->size - 1;
    for (uint64_t cell = code->address >> bits; cell <= last >> bits; cell++) {
        const struct code_bucket key = bucket_at(cell << bits, bits);
        const uint32_t id = table_intern(&map->buckets, &key, place);
        struct code_bucket *bucket = &map->buckets.items[id];
        array_push(&map->ranges,
                   (struct code_range){code->address, code->size, name, code->since_ns / NS_PER_US,
                                       bucket->newest, 0});
        bucket->newest = (uint32_t)map->ranges.count - 1;
    }
    map->has_news = true;
}

bool code_map_advance(struct code_map *map, uint64_t time_ns)
{
    const size_t before = map->in_force;

    while (map->in_force < map->ranges.count &&
           map->ranges.items[map->in_force].since_us <= time_ns / NS_PER_US)
        map->in_force++;
    return map->in_force > before;
}

/* The newest in force. Code can run before its line is written, so failing that the next to come.
 */
static struct code_range *range_at(const struct code_map *map, uint64_t address)
{
    struct code_range *ranges = map->ranges.items, *newest = NULL, *next = NULL;

    for (unsigned bits = FINEST_GRID_BITS; bits <= FRAME_ADDRESS_BITS; bits += GRID_STEP_BITS) {
        const struct code_bucket key = bucket_at(address, bits);
        const uint32_t bucket = table_find(&map->buckets, &key, place);
        for (uint32_t id = bucket == NOT_FOUND ? NOT_FOUND : map->buckets.items[bucket].newest;
             id != NOT_FOUND && (!newest || ranges + id > newest); id = ranges[id].older) {
            if (address - ranges[id].start >= ranges[id].size)
                continue;
            if (id < map->in_force)
                newest = ranges + id;
            else if (!next || ranges + id < next)
                next = ranges + id;
        }
    }
    return newest ? newest : next;
}

/* Cuts ":123" off the end of `text` and returns the number, or 0. */
static uint32_t cut_number(char *text)
{
    char *colon = strrchr(text, ':');

    if (!colon || !isdigit((uint8_t)colon[1]) || colon[1 + strspn(colon + 1, "0123456789")])
        return 0;
    *colon = '\0';
    return (uint32_t)strtoul(colon + 1, NULL, 10);
}

/* One of ~ ^ + and *. Before it, "o" marks code that a running loop is moved into; after it, a
 * quote marks code that is made for one closure. The name itself may start with any of these. */
static size_t tier_sign_length(const char *text)
{
    const size_t before = text[0] == 'o';

    if (text[before] == '+' || text[before] == '*')
        return before + 1 + (text[before + 1] == '\'');
    return text[0] == '~' || text[0] == '^';
}

/* V8 writes "JS:*name file:line:column". The sign is the tier, and all tiers are one function. */
static bool parse_javascript(struct profile *profile, char *line, struct function *function)
{
    static const char *const tags[] = {
        "JS:", "LazyCompile:", "Function:", "Script:", "Eval:", "InterpretedFunction:"};
    char *name = NULL;

    for (size_t i = 0; i < LENGTH(tags); i++) {
        if (text_starts_with(line, tags[i]))
            name = line + strlen(tags[i]);
    }
    if (!name)
        return false;
    name += tier_sign_length(name);

    /* Names ("get size") and paths can both have spaces, but a path mostly shows its start. */
    char *space = strstr(name, " /");
    space = space ? space : strstr(name, " file:");
    space = space ? space : strrchr(name, ' ');
    if (space) {
        *space = '\0';
        const uint32_t last = cut_number(space + 1), before_last = cut_number(space + 1);
        function->line = before_last ? before_last : last;
        function->file = space + 1 + (text_starts_with(space + 1, "file://") ? 7 : 0);
    }
    function->name =
        *name ? name
              : profile_text(profile, phrase_of("(anonymous %s:%u)", text_base_name(function->file),
                                                function->line)
                                          .text);
    return true;
}

/* CPython writes "py::name:file". */
static void parse_python(char *line, struct function *function)
{
    char *name = line + strlen("py::"), *colon = strchr(name, ':');

    function->name = name;
    if (colon) {
        *colon = '\0';
        function->file = colon + 1;
    }
}

static uint32_t frame_named(struct profile *profile, const char *text)
{
    struct function function = {.module = MODULE_NAME_JIT, .file = "", .kind = FUNCTION_GENERATED};
    char *line = copy_of(text, strlen(text));

    if (text_starts_with(line, "py::"))
        parse_python(line, &function);
    else if (!parse_javascript(profile, line, &function))
        function.name = *line ? line : NAME_GENERATED;

    /* A map says where a function starts, but not which of its lines an address belongs to. */
    const struct frame frame = {function.file, foreign_function(profile, function), 0, 0};
    const uint32_t id = profile_frame(profile, frame);
    free(line);
    return id;
}

uint32_t code_map_locate(struct code_map *map, struct profile *profile, uint64_t address)
{
    struct code_range *range = range_at(map, address);

    if (range && !range->location)
        range->location = profile_location(
            profile, (struct location){.frame = frame_named(profile, range->name)});
    if (range)
        return range->location;

    /* This location is not shared with other processes, since its frame may yet change. */
    const struct unsymbolized_code code = {address, (uint32_t)profile->locations.count};
    const size_t known = map->unsymbolized.count;
    const uint32_t id = table_intern(&map->unsymbolized, &code, address);
    if (id == known) {
        const uint32_t frame = frame_named(profile, NAME_GENERATED);
        array_push(&profile->locations, (struct location){.address = address, .frame = frame});
    }
    return map->unsymbolized.items[id].location;
}

void code_map_catch_up(struct code_map *map, struct profile *profile)
{
    if (!map->has_news)
        return;
    FOR_EACH (code, &map->unsymbolized) {
        const struct code_range *range = range_at(map, code->address);
        if (range)
            profile->locations.items[code->location].frame = frame_named(profile, range->name);
    }
    table_free(&map->unsymbolized);
    map->has_news = false;
}

void code_map_free(struct code_map *map)
{
    array_free(&map->ranges);
    table_free(&map->buckets);
    table_free(&map->unsymbolized);
    arena_free(&map->names);
}
