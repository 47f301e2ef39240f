/* Chrome's and Node's .cpuprofile: a call tree in JSON, and the node that each sample found. V8
 * samples one thread by the wall clock, and a sample lasts until the next. */
#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "base/message.h"
#include "import/foreign/foreign_name.h"
#include "import/foreign/text_lines.h"
#include "import/foreign/unreadable.h"
#include "import/import.h"
#include "settings/duration.h"

/* Parsed JSON takes some twenty times the room of its text. */
enum { MAX_JSON_BYTES = MAX_LINE_BYTES };

static const double LONGEST_US = 1e15;

struct node {
    json_int_t id;
    const json_t *json;
    uint32_t parent; /* or NOT_FOUND */
    uint32_t stack;  /* or NOT_FOUND, until it is needed */
};

struct hit {
    double us;
    uint32_t node, order;
};

struct reader {
    struct profile *profile;
    const char *name;
    const json_t *root;
    TABLE(struct node) nodes;
    ARRAY(struct hit) hits;
    id_array path; /* scratch */
};

static bool damaged(const struct reader *reader, const char *flaw)
{
    return complain("%s is a damaged .cpuprofile: %s", reader->name, flaw);
}

static double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

static uint32_t find_node(const struct reader *reader, const json_t *id)
{
    const struct node key = {.id = json_integer_value(id)};

    return json_is_integer(id) ? table_find(&reader->nodes, &key, id) : NOT_FOUND;
}

/* A node lists its children or, in a file cut out of a trace, names its parent. */
static bool link_nodes(struct reader *reader)
{
    const json_t *nodes = json_object_get(reader->root, "nodes");

    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *json = json_array_get(nodes, i), *id = json_object_get(json, "id");
        const struct node node = {json_integer_value(id), json, NOT_FOUND, NOT_FOUND};
        if (!json_is_integer(id) || table_intern(&reader->nodes, &node, id) != i)
            return damaged(reader, "a node has no id of its own");
    }
    for (uint32_t index = 0; index < reader->nodes.count; index++) {
        struct node *node = &reader->nodes.items[index];
        const json_t *children = json_object_get(node->json, "children");
        if (node->parent == NOT_FOUND)
            node->parent = find_node(reader, json_object_get(node->json, "parent"));
        for (size_t i = 0; i < json_array_size(children); i++) {
            const uint32_t child = find_node(reader, json_array_get(children, i));
            if (child != NOT_FOUND)
                reader->nodes.items[child].parent = index;
        }
    }
    return true;
}

/* The caller frees it. */
static char *path_of_url(const char *url)
{
    const bool is_file = text_starts_with(url, "file://");
    char *path = allocate(strlen(url) + 1, 1), *end = path;

    for (url += is_file ? strlen("file://") : 0; *url; url++) {
        const bool is_escape =
            is_file && *url == '%' && isxdigit((uint8_t)url[1]) && isxdigit((uint8_t)url[2]);
        *end++ = (char)(is_escape ? strtol((char[]){url[1], url[2], 0}, NULL, 16) : *url);
        url += is_escape ? 2 : 0;
    }
    return path;
}

static uint32_t call_from(struct profile *profile, uint32_t caller, const json_t *call)
{
    const char *name = text_in(call, "functionName");
    const double line = number_in(call, "lineNumber") + 1;

    if (!caller && strcmp(name, "(root)") == 0)
        return 0;
    char *file = path_of_url(text_in(call, "url"));
    const struct function function = {.name = *name ? name : "(anonymous)",
                                      .module = *file ? MODULE_NAME_JIT : NULL,
                                      .file = file,
                                      .line = line > 0 && line < INT32_MAX ? (uint32_t)line : 0,
                                      .kind = FUNCTION_GENERATED};
    const struct frame frame = {file, .function = foreign_function(profile, function)};
    const struct location location = {.frame = profile_frame(profile, frame)};
    const uint32_t stack = profile_stack(profile, caller, profile_location(profile, location));

    free(file);
    return strcmp(name, "(idle)") == 0
               ? profile_stack(profile, stack, profile_named_location(profile, NAME_WAITING))
               : stack;
}

static bool add_samples(struct reader *reader, uint32_t index, double count, double us)
{
    struct profile *profile = reader->profile;
    struct node *nodes = reader->nodes.items;

    for (; index != NOT_FOUND && nodes[index].stack == NOT_FOUND; index = nodes[index].parent) {
        if (reader->path.count > reader->nodes.count)
            return damaged(reader, "a node is its own caller");
        array_push(&reader->path, index);
    }
    uint32_t stack = index == NOT_FOUND ? 0 : nodes[index].stack;
    while (reader->path.count > 0) {
        struct node *node = &nodes[reader->path.items[--reader->path.count]];
        const json_t *call = json_object_get(node->json, "callFrame");
        if (profile->stacks.items[stack].depth >= MAX_STACK_DEPTH)
            return complain("%s passes the limit of %d frames in a stack", reader->name,
                            MAX_STACK_DEPTH);
        if (strlen(text_in(call, "functionName")) > MAX_NAME_BYTES)
            return complain("%s passes the limit of %d bytes in a name", reader->name,
                            MAX_NAME_BYTES);
        stack = node->stack = call_from(profile, stack, call);
    }
    /* A wait of no length only marks where the sample before it ends. */
    if (us > 0 || !(profile->stacks.items[stack].flags & SAMPLE_OFF_CPU))
        profile_add(profile,
                    (struct sample){.value = us * NS_PER_US, .count = count, .stack = stack});
    return true;
}

static int by_time(const void *a, const void *b, void *unused)
{
    const struct hit *first = a, *second = b;

    (void)unused;
    return first->us != second->us ? ORDER(first->us, second->us)
                                   : ORDER(first->order, second->order);
}

/* V8 writes some samples out of order, with a delta below zero. */
static bool read_timed(struct reader *reader, const json_t *samples, double length_us)
{
    const json_t *deltas = json_object_get(reader->root, "timeDeltas");
    double us = 0;

    if (json_array_size(deltas) != json_array_size(samples))
        return damaged(reader, "it does not have one time delta for each sample");
    for (uint32_t i = 0; i < json_array_size(samples); i++) {
        us += json_number_value(json_array_get(deltas, i));
        const struct hit hit = {us, find_node(reader, json_array_get(samples, i)), i};
        if (hit.node == NOT_FOUND || !(fabs(us) < LONGEST_US))
            return damaged(reader, "a sample has no node, or an impossible time");
        array_push(&reader->hits, hit);
    }
    if (reader->hits.count == 0)
        return true;
    array_sort(&reader->hits, by_time, NULL);

    const struct hit *last = &reader->hits.items[reader->hits.count - 1];
    const double end_us = fmax(last->us, length_us);
    const double period_us = (end_us - reader->hits.items->us) / (double)reader->hits.count;
    profile_measure(reader->profile, metric_of(METRIC_WALL, round(period_us * NS_PER_US)));
    FOR_EACH (hit, &reader->hits) {
        if (!add_samples(reader, hit->node, 1, (hit == last ? end_us : hit[1].us) - hit->us))
            return false;
    }
    return true;
}

static double hits_of(const struct node *node)
{
    return fmin(fmax(0, floor(number_in(node->json, "hitCount"))), LONGEST_US);
}

/* The list of samples is optional. */
static bool read_counted(struct reader *reader, double length_us)
{
    double hits = 0;

    FOR_EACH (node, &reader->nodes)
        hits += hits_of(node);
    const double period_us = length_us / fmax(1, hits);
    profile_measure(reader->profile, metric_of(METRIC_WALL, round(period_us * NS_PER_US)));
    for (uint32_t index = 0; index < reader->nodes.count; index++) {
        const double count = hits_of(&reader->nodes.items[index]);
        if (count > 0 && !add_samples(reader, index, count, count * period_us))
            return false;
    }
    return true;
}

static bool read_tree(struct reader *reader)
{
    const json_t *root = reader->root, *samples = json_object_get(root, "samples");
    const double length_us = number_in(root, "endTime") - number_in(root, "startTime");

    /* speedscope's own mark can come last, after the start that unreadable.c sees. */
    if (json_object_get(root, "profiles") && json_object_get(root, "shared"))
        return complain("%s is not a profile that sampler reads, but a speedscope file. %s",
                        reader->name, SPEEDSCOPE_ADVICE);
    if (!json_object_get(json_array_get(json_object_get(root, "nodes"), 0), "callFrame"))
        return complain("%s is not a profile: it is JSON, but lacks the \"nodes\" of Chrome's "
                        ".cpuprofile",
                        reader->name);
    if (!(fabs(length_us) < LONGEST_US))
        return damaged(reader, "its start or its end is impossible");
    profile_note(reader->profile, "V8 counts a thread that is blocked inside a call as running.");
    return link_nodes(reader) &&
           (json_array_size(samples) > 0 ? read_timed(reader, samples, length_us)
                                         : read_counted(reader, fmax(0, length_us)));
}

static json_t *load_json(const struct source *source)
{
    struct text_lines lines = text_lines_of(source->file);
    ARRAY(char) text = {0};
    json_error_t error;
    json_t *root = NULL;

    while (text.count <= MAX_JSON_BYTES && text_lines_next(&lines)) {
        array_reserve(&text, text.count + lines.line.count + 1);
        memcpy(text.items + text.count, lines.line.items, lines.line.count);
        text.count += lines.line.count;
        array_push(&text, '\n');
    }
    if (text.count > MAX_JSON_BYTES)
        complain("%s passes the limit of %d bytes of JSON", source->name, MAX_JSON_BYTES);
    else if (!(root = json_loadb(text.items, text.count - 1, JSON_ALLOW_NUL, &error)))
        complain("%s is not a profile: as JSON, at line %d, column %d: %s", source->name,
                 error.line, error.column, error.text);
    array_free(&text);
    text_lines_free(&lines);
    return root;
}

static bool read_cpuprofile(struct profile *profile, const struct source *source)
{
    json_t *root = load_json(source);
    struct reader reader = {.profile = profile, .name = source->name, .root = root};
    const bool ok = root && read_tree(&reader);

    table_free(&reader.nodes);
    array_free(&reader.hits);
    array_free(&reader.path);
    json_decref(root);
    return ok;
}

/* An object with a key. A folded stack may start with a brace too: {main};work 3. */
static bool recognises(struct bytes head)
{
    char *text = text_lines_decode(head);
    const char *start = text + strspn(text, " \t\n");
    const bool is_json = *start == '{' && start[1 + strspn(start + 1, " \t\n")] == '"';

    free(text);
    return is_json;
}

const struct importer cpuprofile_importer = {recognises, read_cpuprofile};
