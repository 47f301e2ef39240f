#include "html/page_code.h"

#include <string.h>
#include <sys/param.h>

#include "base/message.h"
#include "base/text.h"
#include "format/sink.h"
#include "html/page_numbers.h"
#include "model/function_name.h"
#include "model/own_code.h"
#include "settings/duration.h"
#include "views/source_file.h"

enum { LINES_OF_CONTEXT = 1 };

enum trait { TRAIT_LIBRARY = 1, TRAIT_STATE = 2, TRAIT_SUFFIX = 4 };

struct page_function {
    const char *name;
    uintptr_t identity; /* its address; 0 in a diff, whose sides share their shown names */
    const struct function *function;
    bool is_library;
};

struct page_text {
    const char *text;
};

struct page_file {
    const char *path; /* the profile's text */
    const struct profile *profile;
    id_array lines; /* that were sampled */
    bool has_own_code;
};

struct site {
    uint32_t function, file, line, is_inlined;
};

struct page_stack {
    uint32_t caller, site;
};

/* As in the model, id 0 of each table is a blank. Site 1 is NAME_HIDDEN, for the page's own hiding.
 */
struct page_code {
    bool is_diff;
    struct text_pool texts;
    TABLE(struct page_function) functions;
    TABLE(struct page_file) files;
    TABLE(struct site) sites;
    TABLE(struct page_stack) stacks;

    /* The page's ids for the profile in hand, or 0 while they are not known. */
    const struct profile *profile;
    uint32_t *site_of_frame, *stack_of_stack;
    bool *libraries; /* by its functions */
};

static const char *pooled(struct page_code *code, const char *text)
{
    return pool_intern(&code->texts, bytes_of_text(text));
}

static uint32_t file_of(struct page_code *code, const char *path)
{
    const struct page_file file = {.path = path, .profile = code->profile};

    return table_intern(&code->files, &file, path);
}

static struct page_function key_of(struct page_code *code, const struct function *function)
{
    const bool is_known_by_name = code->is_diff || function->kind == FUNCTION_MARKER;

    return (struct page_function){pooled(code, function->shown_name),
                                  is_known_by_name ? 0 : (uintptr_t)function, .function = function};
}

#define MARKER(text)                                                                               \
    {                                                                                              \
        .name = (text), .short_name = (text), .shown_name = (text), .module = "", .binary = "",    \
        .symbol = "", .kind = FUNCTION_MARKER                                                      \
    }

struct page_code *page_code_new(bool is_diff)
{
    static const struct function blank = MARKER("all"), hidden = MARKER(NAME_HIDDEN);
    struct page_code *code = allocate(1, sizeof *code);

    code->is_diff = is_diff;
    file_of(code, "");
    array_push(&code->functions, (struct page_function){.function = &blank});
    array_push(&code->sites, (struct site){0});
    array_push(&code->stacks, (struct page_stack){0});

    const struct page_function function = key_of(code, &hidden);
    array_push(&code->sites,
               (struct site){.function = table_intern(&code->functions, &function, identity)});
    return code;
}

void page_code_free(struct page_code *code)
{
    FOR_EACH (file, &code->files)
        array_free(&file->lines);
    pool_free(&code->texts);
    table_free(&code->functions);
    table_free(&code->files);
    table_free(&code->sites);
    table_free(&code->stacks);
    free(code->site_of_frame);
    free(code->stack_of_stack);
    free(code->libraries);
    free(code);
}

uint32_t page_code_function(struct page_code *code, const struct function *function)
{
    const struct page_function key = key_of(code, function);
    const uint32_t id = table_find(&code->functions, &key, identity);

    return id == NOT_FOUND ? 0 : id;
}

static uint32_t site_of(struct page_code *code, uint32_t frame_id)
{
    const struct frame *frame = &code->profile->frames.items[frame_id];

    if (code->site_of_frame[frame_id])
        return code->site_of_frame[frame_id];
    struct page_function function = key_of(code, function_of(code->profile, frame_id));
    function.is_library = code->libraries[frame->function];
    struct site site = {.function = table_intern(&code->functions, &function, identity),
                        .is_inlined = frame->inlined_into != 0};
    if (frame->line) {
        site.file = *frame->file ? file_of(code, frame->file) : 0;
        site.line = frame->line;
        array_push(&code->files.items[site.file].lines, site.line);
        code->files.items[site.file].has_own_code |= !function.is_library;
    }
    return code->site_of_frame[frame_id] = table_intern(&code->sites, &site, is_inlined);
}

static void turn_to(struct page_code *code, const struct profile *profile)
{
    free(code->site_of_frame);
    free(code->stack_of_stack);
    free(code->libraries);
    code->profile = profile;
    code->libraries = library_functions(profile);
    code->site_of_frame = allocate(profile->frames.count, sizeof(uint32_t));
    code->stack_of_stack = allocate(profile->stacks.count, sizeof(uint32_t));
}

static uint32_t descend(struct page_code *code, uint32_t caller, uint32_t frame)
{
    const uint32_t outer = code->profile->frames.items[frame].inlined_into;
    const struct page_stack stack = {outer ? descend(code, caller, outer) : caller,
                                     site_of(code, frame)};

    return table_intern(&code->stacks, &stack, site);
}

uint32_t page_code_stack(struct page_code *code, const struct profile *profile, uint32_t stack)
{
    if (profile != code->profile)
        turn_to(code, profile);
    if (stack && !code->stack_of_stack[stack]) {
        const uint32_t caller = page_code_stack(code, profile, profile->stacks.items[stack].caller);
        code->stack_of_stack[stack] = descend(code, caller, leaf_of(profile, stack));
    }
    return code->stack_of_stack[stack];
}

static const char *kind_of(const struct function *function)
{
    static const char *const kinds[] = {[FUNCTION_NATIVE] = "native",
                                        [FUNCTION_UNNAMED] = "unnamed",
                                        [FUNCTION_GENERATED] = "jit",
                                        [FUNCTION_MARKER] = "marker"};

    /* The suffixes are what folded stacks have for kinds. */
    if (function->flags & SAMPLE_KERNEL || text_ends_with(function->name, "_[k]") ||
        text_starts_with(function->module, "[kernel"))
        return "kernel";
    if (text_ends_with(function->name, "_[j]") || text_ends_with(function->name, "_[i]"))
        return "jit";
    return function->flags & SAMPLE_OFF_CPU ? "waiting" : kinds[function->kind];
}

static void put_function(struct json_writer *json, const struct page_function *shown)
{
    const struct function *function = shown->function;

    json_open(json, NULL, '[');
    json_put_text(json, NULL, function->name);
    json_put_text(json, NULL, function->shown_name == function->name ? "" : function->shown_name);
    json_put_text(json, NULL, function->module);
    json_put_text(json, NULL, kind_of(function));
    json_put_text(json, NULL,
                  function->short_name == function->shown_name ? "" : function->short_name);
    json_put_number(json, NULL,
                    (shown->is_library ? TRAIT_LIBRARY : 0) |
                        (function_is_state(function) ? TRAIT_STATE : 0) |
                        (function_may_have_suffix(function) ? TRAIT_SUFFIX : 0));
    if (strcmp(function->binary, function->module) != 0)
        json_put_text(json, NULL, function->binary);
    json_close(json, ']');
}

void page_code_put(const struct page_code *code, struct json_writer *json)
{
    page_numbers numbers = {0};

    FOR_EACH (stack, &code->stacks) {
        page_numbers_add(&numbers, (uint64_t)(stack - code->stacks.items) - stack->caller);
        page_numbers_add(&numbers, stack->site);
    }
    page_numbers_put(json, "stacks", &numbers);

    FOR_EACH (site, &code->sites) {
        page_numbers_add(&numbers, site->function);
        page_numbers_add(&numbers, site->file);
        page_numbers_add(&numbers, site->line);
        page_numbers_add(&numbers, site->is_inlined);
    }
    page_numbers_put(json, "sites", &numbers);

    json_open(json, "functions", '[');
    FOR_EACH (shown, &code->functions)
        put_function(json, shown);
    json_close(json, ']');
}

static int lower_first(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ORDER(*(const unsigned *)a, *(const unsigned *)b);
}

static void put_lines(struct json_writer *json, id_array *sampled, const text_array *lines)
{
    size_t next = 1;

    if (!lines->items)
        return;
    array_sort(sampled, lower_first, NULL);
    FOR_EACH (line, sampled) {
        const size_t last = MIN((size_t)*line + LINES_OF_CONTEXT, lines->count);
        for (next = MAX(next + LINES_OF_CONTEXT, *line) - LINES_OF_CONTEXT; next <= last; next++)
            json_put_text(json, phrase_of("%zu", next).text, lines->items[next - 1]);
    }
}

/* One line serves for the libraries' files, which are many and are nobody's secret. */
static void tell_of_library_files(const text_array *paths)
{
    if (paths->count == 0)
        return;
    complain("the HTML report includes source lines of %s%s", paths->items[0],
             paths->count > 1
                 ? phrase_of(" and %s, which it lists",
                             counted((double)paths->count - 1, "more library file").text)
                       .text
                 : "");
}

void page_code_put_files(struct page_code *code, struct json_writer *json,
                         const text_array *folders)
{
    TABLE(struct page_text) listed = {0}; /* both sides of a diff may have a file */
    text_array of_libraries = {0};
    size_t withheld = 0;
    const char *example = NULL;

    json_open(json, "files", '[');
    FOR_EACH (file, &code->files) {
        struct source_file source = {0};
        const uint64_t taken_ns = file->profile ? file->profile->recording.end_ns : 0;
        if (folders && *file->path)
            source_file_read_to_share(&source, file->profile, file->path, folders);
        const struct page_text path = {pooled(code, source.path ? source.path : file->path)};
        const size_t known = listed.count;
        const bool is_new = table_intern(&listed, &path, text) == known;
        if (is_new && source.lines.count > 0 && file->has_own_code)
            complain("the HTML report includes source lines of %s", path.text);
        else if (is_new && source.lines.count > 0)
            array_push(&of_libraries, path.text);
        if (is_new && source.was_withheld && withheld++ == 0)
            example = file->path;
        json_open(json, NULL, '{');
        json_put_text(json, "path", file->path);
        json_put_text(json, "origin", source.lines.count > 0 ? source.path : "");
        json_put_bool(json, "isNewer", taken_ns && source.modified_s > taken_ns / NS_PER_S);
        json_open(json, "lines", '{');
        put_lines(json, &file->lines, &source.lines);
        json_close(json, '}');
        json_close(json, '}');
        source_file_free(&source);
    }
    json_close(json, ']');
    table_free(&listed);
    tell_of_library_files(&of_libraries);
    array_free(&of_libraries);
    if (withheld > 0)
        complain("the HTML report omits the source of %s%s: the path comes from the profile, not "
                 "from a binary's debug information. To include it, name its folder with --source",
                 example, withheld > 1 ? phrase_of(" and %zu more", withheld - 1).text : "");
}
