/* pprof's profile.proto, gzipped. Things are written as the samples first need them, so nothing
 * that the filters dropped is in the file. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/summary.h"
#include "base/gzip.h"
#include "base/pprof_schema.h"
#include "base/protobuf.h"
#include "base/text.h"
#include "export/export.h"
#include "format/sink.h"

/* A line in pprof has no file of its own, so a function is written once for each that it spans.
 * Only the one in its own file has the line at which it starts. */
struct written_function {
    const char *file;
    uint32_t function;
};

struct mapping {
    const char *path; /* of the binary, or what stands for generated code */
    uint32_t module;
    uint64_t last_address;
};

struct writer {
    const struct profile *profile;
    struct metric metric;
    protobuf file;
    struct text_pool texts;
    /* In these tables, the id in the file is the index plus one. */
    TABLE(struct written_function) functions;
    TABLE(struct mapping) mappings;
    bool *has_location;
    uint32_t unmoved_module; /* or 0 */
};

/* Protocol buffers refuse a string that is not UTF-8. */
static void put_valid_text(protobuf *file, const char *text)
{
    const size_t size = strlen(text);

    protobuf_put_bytes(file, PPROF_STRING, (struct bytes){text, size});
    uint8_t *copy = file->items + file->count - size;
    for (const char *at = text, *start = text; *at; start = at) {
        if (byte_is_plain(*at))
            at++;
        else if (text_next(&at) == REPLACEMENT_CHARACTER)
            memset(copy + (start - text), '?', (size_t)(at - start));
    }
}

static uint64_t text_index(struct writer *writer, const char *text)
{
    const size_t known = writer->texts.texts.count;
    const uint32_t index = pool_id(pool_intern(&writer->texts, bytes_of_text(text)));

    if (index == known)
        put_valid_text(&writer->file, text);
    return index;
}

static uint64_t function_id(struct writer *writer, uint32_t in_model, const char *file)
{
    const struct function *function = &writer->profile->functions.items[in_model];
    const struct written_function written = {*file ? file : function->file, in_model};
    const bool is_elsewhere = written.file != function->file;
    const size_t known = writer->functions.count;
    const uint64_t id = table_intern(&writer->functions, &written, function) + 1;

    if (id > known) {
        /* pprof would cut up a name that equals its symbol, taking "<module>" for a template. */
        const uint64_t fields[] = {[PPROF_ID] = id,
                                   [PPROF_FUNCTION_NAME] = text_index(writer, function->name),
                                   [PPROF_FUNCTION_SYMBOL] = text_index(writer, function->symbol),
                                   [PPROF_FUNCTION_FILE] = text_index(writer, written.file),
                                   [PPROF_FUNCTION_LINE] = is_elsewhere ? 0 : function->line};
        protobuf_put_numbers(&writer->file, PPROF_FUNCTION, fields, LENGTH(fields));
        if (is_elsewhere && function->line)
            function_id(writer, in_model, function->file);
    }
    return id;
}

static bool is_library(const char *name)
{
    return *name == '[' || strstr(name, ".so.") || text_ends_with(name, ".so");
}

/* Older versions of `go tool pprof -disasm` take every address for one in the ELF file, and do not
 * ask whose it is. So the main program, and only that, is written as if it was loaded there. */
static uint32_t module_to_leave_unmoved(const struct profile *profile)
{
    const char *program = text_base_name(summary_main_process(profile)->program);
    uint32_t chosen = 0;

    /* Another tool's file may have given offsets, not addresses. */
    for (uint32_t id = 1; id < profile->modules.count && !profile->recording.has_untimed_samples;
         id++) {
        const char *name = text_base_name(profile->modules.items[id].path);
        if ((!chosen && !is_library(name)) || strcmp(name, program) == 0)
            chosen = id;
    }
    return chosen;
}

static uint64_t bias_of(const struct writer *writer, uint32_t module)
{
    return module == writer->unmoved_module ? 0 : writer->profile->modules.items[module].load_bias;
}

static uint64_t mapping_id(struct writer *writer, const struct location *location)
{
    const struct mapping mapping = {
        .path = location->module ? writer->profile->modules.items[location->module].path
                                 : function_of(writer->profile, location->frame)->binary,
        .module = location->module};

    if (!*mapping.path)
        return 0;
    const uint32_t index = table_intern(&writer->mappings, &mapping, module);
    uint64_t *last_address = &writer->mappings.items[index].last_address;
    *last_address = MAX(*last_address, location->address);
    return index + 1;
}

static void put_location(struct writer *writer, uint32_t id)
{
    const struct profile *profile = writer->profile;
    const struct location *location = &profile->locations.items[id];
    protobuf message = {0};

    protobuf_put_number(&message, PPROF_ID, id);
    protobuf_put_number(&message, PPROF_LOCATION_MAPPING, mapping_id(writer, location));
    protobuf_put_number(&message, PPROF_LOCATION_ADDRESS,
                        bias_of(writer, location->module) + location->address);
    for (uint32_t at = location->frame; at; at = profile->frames.items[at].inlined_into) {
        const struct frame *frame = &profile->frames.items[at];
        const uint64_t line[] = {[PPROF_LINE_FUNCTION] =
                                     function_id(writer, frame->function, frame->file),
                                 [PPROF_LINE_NUMBER] = frame->line};
        protobuf_put_numbers(&message, PPROF_LOCATION_LINE, line, LENGTH(line));
    }
    protobuf_put_inner(&writer->file, PPROF_LOCATION, &message);
    array_free(&message);
}

static void put_mapping(struct writer *writer, const struct mapping *mapping)
{
    const struct module *module = &writer->profile->modules.items[mapping->module];
    /* A mapping of all memory tells pprof that the addresses are those of the ELF file. Any other
     * it takes for the mapping of the code, and not of the whole binary. */
    const bool is_unmoved = mapping->module && bias_of(writer, mapping->module) == 0;
    const uint64_t fields[] = {
        [PPROF_ID] = (uint64_t)(mapping - writer->mappings.items) + 1,
        [PPROF_MAPPING_START] = is_unmoved ? 0 : module->load_bias + module->code_address,
        [PPROF_MAPPING_OFFSET] = is_unmoved ? 0 : module->code_offset,
        [PPROF_MAPPING_LIMIT] =
            is_unmoved ? UINT64_MAX : module->load_bias + mapping->last_address + 1,
        [PPROF_MAPPING_FILE] = text_index(writer, mapping->path),
        [PPROF_MAPPING_BUILD_ID] = text_index(writer, module->build_id),
        [PPROF_MAPPING_HAS_FUNCTIONS] = true,
        [PPROF_MAPPING_HAS_FILES] = true,
        [PPROF_MAPPING_HAS_LINES] = true,
        [PPROF_MAPPING_HAS_INLINING] = true,
    };
    protobuf_put_numbers(&writer->file, PPROF_MAPPING, fields, LENGTH(fields));
}

/* The format takes the first for the main binary. That is the main process's, or else any program,
 * as when a shell has started the one that did the work. */
static void put_mappings(struct writer *writer)
{
    const char *program = text_base_name(summary_main_process(writer->profile)->program);
    const struct mapping *first = NULL;

    FOR_EACH (mapping, &writer->mappings) {
        const char *name = text_base_name(mapping->path);
        if ((!first && !is_library(name)) || strcmp(name, program) == 0)
            first = mapping;
    }
    if (first)
        put_mapping(writer, first);
    FOR_EACH (mapping, &writer->mappings) {
        if (mapping != first)
            put_mapping(writer, mapping);
    }
}

/* A label has a text or a number. With neither, it is left out. */
static void put_label(struct writer *writer, protobuf *sample, const char *key, const char *text,
                      uint64_t number)
{
    if (!*text && !number)
        return;
    const uint64_t fields[] = {[PPROF_LABEL_KEY] = text_index(writer, key),
                               [PPROF_LABEL_TEXT] = text_index(writer, text),
                               [PPROF_LABEL_NUMBER] = number};
    protobuf_put_numbers(sample, PPROF_SAMPLE_LABEL, fields, LENGTH(fields));
}

static void put_labels(struct writer *writer, protobuf *sample, const struct tally *tally)
{
    const struct thread *thread = &writer->profile->threads.items[tally->thread];
    const struct process *process = &writer->profile->processes.items[thread->process];
    const struct label *labels = writer->profile->labels.items;

    for (uint32_t id = tally->labels; id; id = labels[id].next)
        put_label(writer, sample, labels[id].key, labels[id].value, 0);
    put_label(writer, sample, PPROF_THREAD_NAME, thread->name, 0);
    put_label(writer, sample, PPROF_THREAD_ID, "", thread->tid);
    put_label(writer, sample, PPROF_PROCESS_NAME, process->program, 0);
    put_label(writer, sample, PPROF_PROCESS_ID, "", process->pid);
    put_label(writer, sample, PPROF_HOST_NAME, process->host, 0);
}

static uint64_t whole_number(double value)
{
    return (uint64_t)fmin(round(value), 0x1p63 - 1024); /* pprof's values are signed */
}

/* Empties `values`. */
static void put_sample(struct writer *writer, const struct tally *tally, protobuf *values)
{
    const struct stack *stacks = writer->profile->stacks.items;
    protobuf sample = {0}, pack = {0};

    for (uint32_t stack = tally->stack; stack; stack = stacks[stack].caller) {
        const uint32_t location = stacks[stack].location;
        if (!writer->has_location[location])
            put_location(writer, location);
        writer->has_location[location] = true;
        protobuf_pack(&pack, location);
    }
    protobuf_put_inner(&sample, PPROF_SAMPLE_LOCATIONS, &pack);
    protobuf_put_inner(&sample, PPROF_SAMPLE_VALUES, values);
    put_labels(writer, &sample, tally);
    protobuf_put_inner(&writer->file, PPROF_SAMPLE, &sample);
    array_free(&sample);
    array_free(&pack);
}

static void put_type(struct writer *writer, unsigned number, const char *name, const char *unit)
{
    const uint64_t fields[] = {
        [PPROF_TYPE_NAME] = text_index(writer, name), [PPROF_TYPE_UNIT] = text_index(writer, unit)};

    protobuf_put_numbers(&writer->file, number, fields, LENGTH(fields));
}

static void put_comment(struct writer *writer, const char *start, const char *text)
{
    char *comment = allocate(strlen(start) + strlen(text) + 1, 1);

    stpcpy(stpcpy(comment, start), text);
    protobuf_put_number(&writer->file, PPROF_COMMENT, text_index(writer, comment));
    free(comment);
}

static void put_metric(struct writer *writer)
{
    const struct metric *metric = &writer->metric;
    const double scale = metric_ns_per_unit(&writer->profile->metric) / metric_ns_per_unit(metric);
    protobuf values = {0};

    put_type(writer, PPROF_SAMPLE_TYPE, "samples", "count");
    if (metric->kind != METRIC_SAMPLES) {
        put_type(writer, PPROF_SAMPLE_TYPE, metric->name, metric->unit_name);
        put_type(writer, PPROF_PERIOD_TYPE, metric->name, metric->unit_name);
        protobuf_put_number(&writer->file, PPROF_PERIOD, whole_number(metric->period));
    }
    FOR_EACH (tally, &writer->profile->tallies) {
        protobuf_pack(&values, whole_number(tally->amount.samples));
        if (metric->kind != METRIC_SAMPLES)
            protobuf_pack(&values, whole_number(tally->amount.value * scale));
        put_sample(writer, tally, &values);
    }
    array_free(&values);
}

/* The tallies of all values that share a stack, a thread and labels. */
struct row {
    uint32_t stack, thread, labels;
    const struct tally *first;
    double values[VALUE_COUNT];
};

typedef TABLE(struct row) row_table;

static void add_to_row(row_table *rows, const struct tally *tally, enum value value)
{
    const struct row key = {tally->stack, tally->thread, tally->labels, .first = tally};
    const uint32_t id = table_intern(rows, &key, labels);

    rows->items[id].values[value] += tally->amount.value;
}

/* As Go writes a heap or a mutex profile: with all of its values, of which the query's is the
 * default. */
static void put_events(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    const unsigned columns = profile_wanted_values(profile);
    const bool is_heap = columns & HEAP_VALUES;
    row_table rows = {0};
    protobuf values = {0};

    FOR_EACH (tally, &profile->tallies)
        add_to_row(&rows, tally, profile->query.value);
    for (enum value value = VALUE_NONE + 1; value < VALUE_COUNT; value++) {
        if (columns & VALUE_BIT(value))
            put_type(writer, PPROF_SAMPLE_TYPE, value_facts[value].name,
                     value_metric(value, 0).unit_name);
        FOR_EACH (tally, &profile->sides[value].tallies)
            add_to_row(&rows, tally, value);
    }
    put_type(writer, PPROF_PERIOD_TYPE, is_heap ? "space" : "contentions",
             is_heap ? "bytes" : "count");
    protobuf_put_number(&writer->file, PPROF_PERIOD,
                        is_heap ? whole_number(profile->recording.heap_period) : 1);
    protobuf_put_number(&writer->file, PPROF_DEFAULT_SAMPLE_TYPE,
                        text_index(writer, profile->metric.name));
    FOR_EACH (row, &rows) {
        for (enum value value = VALUE_NONE + 1; value < VALUE_COUNT; value++) {
            if (columns & VALUE_BIT(value))
                protobuf_pack(&values, whole_number(row->values[value]));
        }
        put_sample(writer, row->first, &values);
    }
    array_free(&values);
    table_free(&rows);
}

static void put_description(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    const uint64_t start_ns = MAX(profile->recording.start_ns, profile->query.from_ns);
    const uint64_t end_ns = MAX(start_ns, MIN(profile->recording.end_ns, profile->query.to_ns));

    protobuf_put_number(&writer->file, PPROF_TIME_NS, start_ns);
    protobuf_put_number(&writer->file, PPROF_DURATION_NS, end_ns - start_ns);
    FOR_EACH (warning, &profile->warnings) {
        if (!warning->is_advice)
            put_comment(writer, PPROF_WARNING, warning->text);
    }
    FOR_EACH (note, &profile->notes)
        put_comment(writer, PPROF_NOTE, note->text);
}

/* Values are whole numbers, so only a column of time can keep fractional counts. */
static struct metric metric_to_write(const struct profile *profile)
{
    FOR_EACH (tally, &profile->tallies) {
        if (profile->metric.kind == METRIC_SAMPLES &&
            tally->amount.value != round(tally->amount.samples))
            return metric_of(METRIC_CPU, 0);
    }
    return profile->metric;
}

static bool write_pprof(const struct profile *profile, FILE *out)
{
    struct writer writer = {.profile = profile,
                            .metric = metric_to_write(profile),
                            .has_location = allocate(profile->locations.count, sizeof(bool))};

    text_index(&writer, ""); /* the format wants it first */
    writer.unmoved_module = module_to_leave_unmoved(profile);
    put_description(&writer);
    (profile_is_of_events(profile) ? put_events : put_metric)(&writer);
    put_mappings(&writer);
    const bool ok = gzip_write(out, (struct bytes){writer.file.items, writer.file.count});

    array_free(&writer.file);
    pool_free(&writer.texts);
    table_free(&writer.functions);
    table_free(&writer.mappings);
    free(writer.has_location);
    return ok;
}

const struct exporter pprof_exporter = {.name = "pprof",
                                        .files = "*.@(pb|pprof)?(.gz)",
                                        .keep = KEEP_THREADS | KEEP_LABELS | KEEP_KIN,
                                        .is_binary = true,
                                        .write = write_pprof};
