/* Chrome DevTools' .cpuprofile: a call tree, and one run of samples that each last until the next.
 * It knows neither threads nor weights, so the threads are laid end to end, without their gaps. */
#include <inttypes.h>
#include <math.h>

#include "base/json.h"
#include "export/export.h"
#include "settings/duration.h"

/* Beyond this many pieces (see cut_into_pieces), they get longer instead. */
static const double MOST_PIECES = 1e6;

/* DevTools shows nothing of a recording that starts at 0. */
static const double START_US = 1e6;

/* DevTools turns times into milliseconds and back. Unless that is exact, as it is for eighths,
 * neighbouring calls overlap by a rounding error and it gives their time to the wrong function. */
static const double GRAIN_US = 125;

/* The id in the file is the index plus one. */
enum { ROOT, IDLE };

struct node {
    uint32_t parent;
    uint32_t function;
    uint32_t first_child, next_sibling;
    double hits;
};

struct piece {
    uint32_t node;
    double us;
};

/* DevTools tells namesakes apart by the id of their script, not by its URL. */
struct script {
    const char *text;
};

struct timeline {
    const struct profile *profile;
    TABLE(struct node) nodes;
    TABLE(struct script) scripts;
    ARRAY(struct piece) pieces;
    double us;
};

static uint32_t node_of(struct timeline *timeline, uint32_t stack)
{
    id_array frames = {0};
    uint32_t id = ROOT;

    profile_frames(timeline->profile, stack, &frames);
    while (frames.count > 0) {
        const struct node node = {
            .parent = id,
            .function = timeline->profile->frames.items[frames.items[--frames.count]].function,
            .next_sibling = timeline->nodes.items[id].first_child};
        const size_t known = timeline->nodes.count;
        id = table_intern(&timeline->nodes, &node, function);
        if (id == known)
            timeline->nodes.items[node.parent].first_child = id;
    }
    array_free(&frames);
    return id;
}

static int by_thread_then_time(const void *a, const void *b, void *samples)
{
    const unsigned first = *(const unsigned *)a, second = *(const unsigned *)b;
    const struct sample *all = samples;
    const int order = ORDER(all[first].thread, all[second].thread);

    return order ? order : ORDER(first, second);
}

/* Some tools add up the times and others count the samples. So that they agree, a heavy sample
 * becomes several, of about one interval each. */
static void cut_into_pieces(struct timeline *timeline)
{
    const struct profile *profile = timeline->profile;
    const double scale = metric_ns_per_unit(&profile->metric);
    const double piece_ns =
        fmax(profile->metric.period > 0 ? profile->metric.period * scale : NS_PER_MS,
             profile->totals.all.value * scale / MOST_PIECES);
    uint32_t *node_of_stack = allocate(profile->stacks.count, sizeof *node_of_stack);
    id_array order = {0};
    double ns = 0;

    for (unsigned i = 0; i < profile->samples.count; i++)
        array_push(&order, i);
    array_sort(&order, by_thread_then_time, profile->samples.items);
    FOR_EACH (index, &order) {
        const struct sample *sample = &profile->samples.items[*index];
        const unsigned pieces = (unsigned)fmax(1, round(sample->value * scale / piece_ns));
        uint32_t *node = &node_of_stack[sample->stack];
        if (*node == ROOT)
            *node = node_of(timeline, sample->stack);
        timeline->nodes.items[*node].hits += pieces;
        for (unsigned i = 0; i < pieces; i++) {
            ns += sample->value * scale / pieces;
            const double end_us = GRAIN_US * round(ns / 1e3 / GRAIN_US);
            array_push(&timeline->pieces, (struct piece){*node, end_us - timeline->us});
            timeline->us = end_us;
        }
    }
    array_free(&order);
    free(node_of_stack);
}

static void put_node(struct json_writer *json, struct timeline *timeline, uint32_t id)
{
    const struct node *nodes = timeline->nodes.items;
    const struct function *function = &timeline->profile->functions.items[nodes[id].function];
    const struct script url = {*function->file ? function->file : function->module};
    const uint32_t script = table_intern(&timeline->scripts, &url, text);

    json_open(json, NULL, '{');
    json_put_number(json, "id", id + 1);
    json_open(json, "callFrame", '{');
    json_put_text(json, "functionName",
                  id == ROOT ? "(root)" : (id == IDLE ? "(idle)" : function->name));
    json_put_text(json, "scriptId", phrase_of("%" PRIu32, script).text);
    json_put_text(json, "url", url.text);
    json_put_number(json, "lineNumber", (double)function->line - 1);
    json_put_number(json, "columnNumber", function->line ? 0 : -1);
    json_close(json, '}');
    json_put_number(json, "hitCount", nodes[id].hits);
    json_open(json, "children", '[');
    for (uint32_t child = nodes[id].first_child; child; child = nodes[child].next_sibling)
        json_put_number(json, NULL, child + 1);
    json_close(json, ']');
    json_close(json, '}');
}

/* An idle sample at the end gives the last real one its length. */
static void put_samples(struct json_writer *json, const struct timeline *timeline)
{
    json_put_number(json, "startTime", START_US);
    json_put_number(json, "endTime", START_US + timeline->us);
    json_open(json, "samples", '[');
    FOR_EACH (piece, &timeline->pieces)
        json_put_number(json, NULL, piece->node + 1);
    json_put_number(json, NULL, IDLE + 1);
    json_close(json, ']');
    json_open(json, "timeDeltas", '[');
    json_put_number(json, NULL, 0);
    FOR_EACH (piece, &timeline->pieces)
        json_put_number(json, NULL, piece->us);
    json_close(json, ']');
}

static bool write_cpuprofile(const struct profile *profile, FILE *out)
{
    struct timeline timeline = {.profile = profile};
    struct json_writer json = {.out = out};

    array_push(&timeline.nodes, (struct node){.first_child = IDLE});
    array_push(&timeline.nodes, (struct node){.hits = 1});
    cut_into_pieces(&timeline);

    json_open(&json, NULL, '{');
    json_open(&json, "nodes", '[');
    for (uint32_t id = 0; id < timeline.nodes.count; id++)
        put_node(&json, &timeline, id);
    json_close(&json, ']');
    put_samples(&json, &timeline);
    json_close(&json, '}');

    table_free(&timeline.nodes);
    table_free(&timeline.scripts);
    array_free(&timeline.pieces);
    return true;
}

const struct exporter cpuprofile_exporter = {
    .name = "cpuprofile", .files = "*.cpuprofile", .keep = KEEP_SAMPLES, .write = write_cpuprofile};
