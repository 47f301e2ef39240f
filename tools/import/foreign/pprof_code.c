#include "import/foreign/pprof_code.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "import/foreign/foreign_name.h"

/* Sets the location's module, and turns its address in memory into one in the module's file. */
static void place_in_mapping(struct pprof_file *file, uint64_t id, struct location *location)
{
    struct pprof_entry *mapping = pprof_entry_find(&file->mappings, id);
    uint64_t fields[PPROF_MAPPING_FIELDS] = {0};

    if (!mapping) /* pprof itself takes any unknown id for "none" */
        return;
    pprof_numbers(file, mapping->message, fields, LENGTH(fields));
    const uint64_t bias = fields[PPROF_MAPPING_START] - fields[PPROF_MAPPING_OFFSET];
    if (!mapping->in_model)
        mapping->in_model = profile_module(
            file->profile,
            (struct module){.path = pprof_text(file, fields[PPROF_MAPPING_FILE]),
                            .build_id = pprof_text(file, fields[PPROF_MAPPING_BUILD_ID]),
                            .load_bias = bias});
    location->module = mapping->in_model;
    location->address -= bias;
}

static enum function_kind kind_of(const char *name, const char *module)
{
    if (strcmp(module, MODULE_NAME_JIT) == 0 || strcmp(module, MODULE_NAME_JVM) == 0 ||
        strcmp(module, MODULE_NAME_PYTHON) == 0)
        return FUNCTION_GENERATED;
    return text_starts_with(name, module) && text_starts_with(name + strlen(module), "+0x")
               ? FUNCTION_UNNAMED
               : FUNCTION_NATIVE;
}

static struct pprof_start start_of(struct pprof_file *file, const uint64_t *fields)
{
    const char *name = pprof_text(file, fields[PPROF_FUNCTION_NAME]);

    return (struct pprof_start){*name ? name : pprof_text(file, fields[PPROF_FUNCTION_SYMBOL]),
                                pprof_text(file, fields[PPROF_FUNCTION_FILE]),
                                (uint32_t)fields[PPROF_FUNCTION_LINE]};
}

void pprof_code_start(struct pprof_code *code)
{
    FOR_EACH (entry, &code->file->functions) {
        uint64_t fields[PPROF_FUNCTION_FIELDS] = {0};
        pprof_numbers(code->file, entry->message, fields, LENGTH(fields));
        const struct pprof_start start = start_of(code->file, fields);
        if (start.line)
            table_intern(&code->starts, &start, name);
    }
}

/* Whether code from the file may have been inlined into a function of another. */
static bool is_header(const char *path)
{
    static const char *const suffixes[] = {"h",   "hh",  "hpp", "hxx", "inc",
                                           "inl", "ipp", "tcc", "def"};
    const char *dot = strrchr(text_base_name(path), '.');

    for (size_t i = 0; dot && i < LENGTH(suffixes); i++) {
        if (strcmp(dot + 1, suffixes[i]) == 0)
            return true;
    }
    return !dot;
}

/* Namesakes in different files differ. One with no start is a part of its namesake, if that has a
 * start or if it is in a header. */
static uint32_t function_from(struct pprof_code *code, const uint64_t *fields, const char *module)
{
    struct pprof_file *file = code->file;
    const char *symbol = pprof_text(file, fields[PPROF_FUNCTION_SYMBOL]);
    struct pprof_start start = start_of(file, fields);
    const uint32_t namesake = table_find(&code->starts, &start, name);

    if (!start.line && *start.file && namesake != NOT_FOUND)
        start = code->starts.items[namesake];
    const struct pprof_function key = {start.name, module,
                                       start.line || !is_header(start.file) ? start.file : NULL,
                                       start.line, 0};
    const uint32_t index = table_intern(&code->functions, &key, line);
    struct pprof_function *known = &code->functions.items[index];

    if (!known->in_model)
        known->in_model = foreign_function(
            file->profile, (struct function){.name = *start.name ? start.name : NAME_UNKNOWN,
                                             .module = module,
                                             .file = start.file,
                                             .symbol = symbol == start.name ? NULL : symbol,
                                             .line = start.line,
                                             .kind = (uint8_t)kind_of(start.name, module)});
    return known->in_model;
}

static uint32_t frame_from(struct pprof_code *code, struct bytes message, const char *module,
                           uint32_t inlined_into)
{
    struct pprof_file *file = code->file;
    uint64_t line[PPROF_LINE_FIELDS] = {0}, function[PPROF_FUNCTION_FIELDS] = {0};

    pprof_numbers(file, message, line, LENGTH(line));
    if (line[PPROF_LINE_FUNCTION] == 0)
        return inlined_into;
    const struct pprof_entry *entry =
        pprof_entry(file, &file->functions, line[PPROF_LINE_FUNCTION]);
    if (entry)
        pprof_numbers(file, entry->message, function, LENGTH(function));
    const uint64_t number = line[PPROF_LINE_NUMBER];
    return profile_frame(file->profile,
                         (struct frame){.file = pprof_text(file, function[PPROF_FUNCTION_FILE]),
                                        .function = function_from(code, function, module),
                                        .line = number <= INT32_MAX ? (uint32_t)number : 0,
                                        .inlined_into = inlined_into});
}

/* A binary that can be told by its build id is asked for the names, later. */
static void leave_unsymbolized(struct profile *profile, struct location *location,
                               const char *module)
{
    struct module binary = profile->modules.items[location->module];

    if (*binary.build_id) {
        binary.has_file_offsets = true;
        location->module = profile_module(profile, binary);
        return;
    }
    const struct phrase name =
        phrase_of("%.120s%s0x%" PRIx64, module, *module ? "+" : "", location->address);
    const struct function function = {
        .name = name.text, .module = module, .kind = FUNCTION_UNNAMED};
    location->frame =
        profile_frame(profile, (struct frame){.function = profile_function(profile, function)});
}

static uint32_t location_from(struct pprof_code *code, struct bytes message)
{
    struct profile *profile = code->file->profile;
    struct cursor cursor = cursor_over(message);
    struct location location = {0};
    uint64_t mapping = 0;

    code->lines.count = 0;
    for (struct field field; !code->file->has_failed && protobuf_next(&cursor, &field);) {
        if (field.number == PPROF_LOCATION_MAPPING)
            mapping = field.value;
        else if (field.number == PPROF_LOCATION_ADDRESS)
            location.address = field.value;
        else if (field.number == PPROF_LOCATION_LINE)
            array_push(&code->lines, field.bytes);
        if (code->lines.count > MAX_STACK_DEPTH)
            pprof_past_limit(code->file, MAX_STACK_DEPTH, "frames in a stack");
    }
    place_in_mapping(code->file, mapping, &location);

    const char *module =
        profile_text(profile, text_base_name(profile->modules.items[location.module].path));
    for (size_t i = code->lines.count; i > 0; i--)
        location.frame = frame_from(code, code->lines.items[i - 1], module, location.frame);
    if (!location.frame)
        leave_unsymbolized(profile, &location, module);
    return profile_location(profile, location);
}

uint32_t pprof_location(struct pprof_code *code, uint64_t id, size_t *depth)
{
    struct pprof_entry *entry = pprof_entry(code->file, &code->file->locations, id);

    if (!entry)
        return 0;
    if (!entry->in_model) {
        entry->in_model = location_from(code, entry->message);
        entry->frames = (uint32_t)MAX(1, code->lines.count);
    }
    *depth += entry->frames;
    return entry->in_model;
}

void pprof_code_free(struct pprof_code *code)
{
    table_free(&code->starts);
    table_free(&code->functions);
    array_free(&code->lines);
}
