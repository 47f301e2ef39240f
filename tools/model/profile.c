#include "model/profile.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

#include "format/sink.h"

enum { WARNING_BYTES = 8192 };

static const struct marker {
    const char *name;
    uint8_t flags;
} markers[] = {
    {NAME_KERNEL, SAMPLE_KERNEL},
    {NAME_PAGE_FAULT, SAMPLE_KERNEL | SAMPLE_PAGE_FAULT},
    {NAME_WAITING, SAMPLE_OFF_CPU},
    {NAME_RUNNABLE, SAMPLE_OFF_CPU | SAMPLE_RUNNABLE},
    {NAME_STOPPED, SAMPLE_OFF_CPU | SAMPLE_STOPPED},
    {NAME_GIL, SAMPLE_OFF_CPU | SAMPLE_GIL},
    {NAME_TRUNCATED, SAMPLE_TRUNCATED},
    {NAME_GAP, 0},
    {NAME_COROUTINE, 0},
    {NAME_GOROUTINE, 0},
    {NAME_GO_SYSTEM_STACK, 0},
    {NAME_GC, 0},
    {NAME_JIT_COMPILER, 0},
    {NAME_UNWALKED, SAMPLE_UNWALKED},
    {NAME_UNKNOWN, 0},
    {NAME_HIDDEN, 0},
};

static struct process blank_process(struct profile *profile)
{
    const char *blank = profile_text(profile, "");

    return (struct process){
        .host = blank, .program = blank, .command = blank, .title = blank, .next_program = blank};
}

void profile_init(struct profile *profile)
{
    *profile = (struct profile){.query.to_ns = UINT64_MAX, .metric = metric_of(METRIC_CPU, 0)};
    const char *blank = profile->recording.source = profile->intake.source =
        profile_text(profile, "");

    profile_module(profile, (struct module){0});
    array_push(&profile->exports, (struct export){.symbol = blank});
    profile_function(profile, (struct function){0});
    profile_frame(profile, (struct frame){0});
    profile_location(profile, (struct location){0});
    array_push(&profile->stacks, (struct stack){0});
    array_push(&profile->processes, blank_process(profile));
    profile_thread(profile, 0, 0);
    array_push(&profile->labels, (struct label){blank, blank, 0});
}

void profile_free(struct profile *profile)
{
    pool_free(&profile->texts);
    table_free(&profile->modules);
    table_free(&profile->exports);
    table_free(&profile->functions);
    table_free(&profile->frames);
    table_free(&profile->locations);
    table_free(&profile->stacks);
    table_free(&profile->processes);
    table_free(&profile->children);
    table_free(&profile->threads);
    table_free(&profile->labels);
    table_free(&profile->runs);
    table_free(&profile->tallies);
    array_free(&profile->samples);
    table_free(&profile->heap.blocks);
    array_free(&profile->heap.stretches);
    array_free(&profile->heap.levels);
    for (size_t value = 0; value < VALUE_COUNT; value++)
        array_free(&profile->sides[value].tallies);
    table_free(&profile->warnings);
    table_free(&profile->notes);
    table_free(&profile->known_sources);
    table_free(&profile->intake.stand_ins);
}

const char *profile_text(struct profile *profile, const char *text)
{
    return pool_intern(&profile->texts, bytes_of_text(text ? text : ""));
}

const char *profile_bytes(struct profile *profile, struct bytes bytes)
{
    bytes.size = strnlen(bytes.data, bytes.size);
    return pool_intern(&profile->texts, bytes);
}

uint32_t profile_module(struct profile *profile, struct module module)
{
    module.path = profile_text(profile, module.path);
    module.build_id = profile_text(profile, module.build_id);
    return table_intern(&profile->modules, &module, has_file_offsets);
}

void profile_export(struct profile *profile, uint32_t module, const struct symbol_record *symbol)
{
    uint32_t *last = &profile->modules.items[module].last_export;
    const struct export export = {symbol->address, symbol->size,
                                  profile_bytes(profile, symbol->name), module, *last};
    const uint32_t id = table_intern(&profile->exports, &export, module);

    *last = MAX(*last, id);
}

uint32_t profile_function(struct profile *profile, struct function function)
{
    function.name = profile_text(profile, function.name);
    function.short_name = function.shown_name = function.name;
    function.place = (uint32_t)strlen(function.name);
    function.binary = function.module = profile_text(profile, function.module);
    function.file = profile_text(profile, function.file);
    function.symbol = profile_text(profile, function.symbol);
    for (size_t i = 0; function.name[0] == '[' && i < LENGTH(markers); i++) {
        if (strcmp(function.name, markers[i].name) == 0) {
            function.kind = FUNCTION_MARKER;
            function.flags = markers[i].flags;
        }
    }
    function.is_whole_binary = function.kind == FUNCTION_UNNAMED && function.name[0] == '[';
    function.key_line = function.kind == FUNCTION_GENERATED ? function.line : 0;
    return table_intern(&profile->functions, &function, key_line);
}

uint32_t profile_frame(struct profile *profile, struct frame frame)
{
    frame.file = profile_text(profile, frame.file);
    return table_intern(&profile->frames, &frame, inlined_into);
}

uint32_t profile_location(struct profile *profile, struct location location)
{
    location.flags = function_of(profile, location.frame)->flags;
    return table_intern(&profile->locations, &location, frame);
}

uint32_t profile_named_location(struct profile *profile, const char *name)
{
    const uint32_t function = profile_function(profile, (struct function){.name = name});
    const uint32_t frame = profile_frame(profile, (struct frame){.function = function});

    return profile_location(profile, (struct location){.frame = frame});
}

uint32_t profile_stack(struct profile *profile, uint32_t caller, uint32_t location)
{
    const size_t known = profile->stacks.count;
    uint32_t id = profile->stacks.items[caller].first_callee;

    if (id == 0) {
        id = profile->stacks.items[caller].first_callee = (uint32_t)known;
        array_push(&profile->stacks, (struct stack){.caller = caller, .location = location});
    } else if (profile->stacks.items[id].location != location) {
        const struct stack key = {.caller = caller, .location = location};
        id = table_intern(&profile->stacks, &key, location);
    }
    if (id == known) {
        const struct stack *outer = &profile->stacks.items[caller];
        profile->stacks.items[id].depth = (uint16_t)MIN(outer->depth + 1, UINT16_MAX);
        profile->stacks.items[id].flags = outer->flags | profile->locations.items[location].flags;
    }
    return id;
}

uint32_t profile_process(struct profile *profile, uint32_t run, uint64_t image)
{
    struct process process = blank_process(profile);

    process.image = image;
    process.run = run;
    return table_intern(&profile->processes, &process, run);
}

uint32_t profile_thread(struct profile *profile, uint32_t process, uint32_t tid)
{
    const struct thread thread = {
        .process = process, .tid = tid, .name = profile->modules.items[0].path};

    return table_intern(&profile->threads, &thread, tid);
}

uint32_t profile_with_label(struct profile *profile, uint32_t labels, const char *key,
                            const char *value)
{
    struct label head = profile->labels.items[labels];
    const int order = labels ? strcmp(key, head.key) : -1;

    if (order > 0)
        head.next = profile_with_label(profile, head.next, key, value);
    else
        head = (struct label){profile_text(profile, key), profile_text(profile, value),
                              order == 0 ? head.next : labels};
    return table_intern(&profile->labels, &head, next);
}

uint32_t profile_warn(struct profile *profile, const char *format, ...)
{
    char text[WARNING_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    const struct warning warning = {profile_text(profile, text), false};
    return table_intern(&profile->warnings, &warning, text);
}

void profile_note(struct profile *profile, const char *text)
{
    const struct note note = {profile_text(profile, text)};

    table_intern(&profile->notes, &note, text);
}

void profile_frames(const struct profile *profile, uint32_t stack, id_array *frames)
{
    frames->count = 0;
    for (; stack; stack = profile->stacks.items[stack].caller) {
        for (uint32_t frame = leaf_of(profile, stack); frame;
             frame = profile->frames.items[frame].inlined_into)
            array_push(frames, frame);
    }
}

const char *profile_label(const struct profile *profile, uint32_t labels, const char *key)
{
    for (; labels; labels = profile->labels.items[labels].next) {
        if (strcmp(profile->labels.items[labels].key, key) == 0)
            return profile->labels.items[labels].value;
    }
    return NULL;
}
