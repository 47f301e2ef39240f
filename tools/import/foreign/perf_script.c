/* The text of `perf script`: for each sample a heading, then its frames from the innermost. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "base/message.h"
#include "import/foreign/foreign_name.h"
#include "import/foreign/perf_line.h"
#include "import/foreign/text_lines.h"
#include "import/import.h"

/* A frame, with the profile's texts. Its function is looked up once for each distinct one. */
struct call {
    const char *symbol, *binary;
    uint32_t function, module;
    uint64_t address;
    const char *file; /* with -F +srcline */
    uint32_t line;
    bool is_inlined;
};

struct reader {
    struct profile *profile;
    const char *name;
    struct text_lines lines;
    TABLE(struct call) known;
    const char *event; /* the one that is counted; NULL until it is met */
    TABLE(struct note) other_events;
    size_t bad_lines, first_bad_line;

    /* The sample in hand. Its count is 0 if it is not wanted. */
    bool is_in_sample;
    struct sample sample;
    ARRAY(struct call) calls;
    bool has_call_from_heading;
};

static bool past_limit(const struct reader *reader, int limit, const char *things)
{
    return complain("%s passes the limit of %d %s, at line %zu", reader->name, limit, things,
                    reader->lines.number);
}

static bool is_unknown(const char *text)
{
    return !*text || strcmp(text, NAME_UNKNOWN) == 0;
}

/* Where a stack cannot be walked, perf prints whatever it found as an address, with no binary. */
static bool is_in_kernel(const struct call *call)
{
    return text_starts_with(call->binary, "[kernel.") ||
           (call->address >> 48 == 0xffff && !text_starts_with(call->binary, "[vsyscall") &&
            strcmp(call->binary, NAME_UNKNOWN) != 0);
}

static void look_up(struct profile *profile, struct call *call)
{
    const bool is_jit = fnmatch("*/@(perf-*.map|jitted-*.so)", call->binary, FNM_EXTMATCH) == 0;
    const char *module = is_in_kernel(call)         ? MODULE_NAME_KERNEL
                         : is_jit                   ? MODULE_NAME_JIT
                         : is_unknown(call->binary) ? ""
                                                    : text_base_name(call->binary);
    const struct phrase whole = phrase_of(*module == '[' ? "%.150s" : "[%.150s]", module);
    struct function function = {call->symbol, module,
                                .kind = is_jit ? FUNCTION_GENERATED : FUNCTION_NATIVE};

    if (is_unknown(call->symbol)) {
        function.name = is_jit ? NAME_GENERATED : *module ? whole.text : NAME_UNKNOWN;
        function.kind = FUNCTION_UNNAMED;
    }
    call->function = foreign_function(profile, function);
    if (*module && *module != '[')
        call->module = profile_module(profile, (struct module){.path = call->binary});
}

/* `outer` is the frame at the same address that it is inlined into, or 0. */
static struct location location_of(struct reader *reader, const struct call *call, uint32_t outer)
{
    const uint32_t id = table_intern(&reader->known, call, binary);
    struct call *known = &reader->known.items[id];

    if (!known->function)
        look_up(reader->profile, known);
    const struct frame frame = {call->file, known->function, call->line, outer};
    return (struct location){.module = known->module,
                             .frame = profile_frame(reader->profile, frame)};
}

static bool end_sample(struct reader *reader)
{
    struct profile *profile = reader->profile;
    uint32_t stack = 0;

    while (reader->calls.count > 0) {
        const struct call *call = &reader->calls.items[--reader->calls.count];
        if (is_in_kernel(call) && !(profile->stacks.items[stack].flags & SAMPLE_KERNEL))
            stack = profile_stack(profile, stack, profile_named_location(profile, NAME_KERNEL));
        if (is_in_kernel(call) && is_unknown(call->symbol))
            continue;
        struct location location = location_of(reader, call, 0);
        while (reader->calls.count > 0) {
            struct call *inner = &reader->calls.items[reader->calls.count - 1];
            if (!inner->is_inlined || inner->address != call->address)
                break;
            inner->binary = call->binary;
            location = location_of(reader, inner, location.frame);
            reader->calls.count--;
        }
        stack = profile_stack(profile, stack, profile_location(profile, location));
    }
    reader->sample.stack = stack;
    if (reader->sample.count > 0)
        profile_add(profile, reader->sample);
    reader->sample = (struct sample){0};
    reader->is_in_sample = reader->has_call_from_heading = false;
    return profile->stacks.count <= MAX_STACKS || past_limit(reader, MAX_STACKS, "distinct stacks");
}

static bool add_call(struct reader *reader, const struct perf_frame *frame)
{
    if (reader->has_call_from_heading)
        reader->calls.count = 0;
    reader->has_call_from_heading = false;
    if (strlen(frame->symbol) > MAX_NAME_BYTES)
        return past_limit(reader, MAX_NAME_BYTES, "bytes in a name");
    if (reader->calls.count == MAX_STACK_DEPTH)
        return past_limit(reader, MAX_STACK_DEPTH, "frames in a stack");
    if (reader->sample.count > 0)
        array_push(&reader->calls,
                   (struct call){profile_text(reader->profile, frame->symbol),
                                 profile_text(reader->profile, frame->binary),
                                 .address = frame->address, .is_inlined = frame->is_inlined});
    return true;
}

/* "  parse.c:58 (inlined)", "  ??:0" or "  libc.so.6[f82ad]", under its frame. */
static bool read_source_line(struct reader *reader, char *line)
{
    char *colon = strrchr(line, ':'), *end = NULL;
    const unsigned long number = colon ? strtoul(colon + 1, &end, 10) : 0;
    const bool is_inlined = text_ends_with(line, " (inlined)");

    if (!text_starts_with(line, "  ") || !(colon ? end > colon + 1 : strchr(line, ']') != NULL))
        return false;
    if (reader->calls.count == 0)
        return true;
    struct call *call = &reader->calls.items[reader->calls.count - 1];
    call->is_inlined |= is_inlined;
    if (number > 0 && number < INT32_MAX) {
        *colon = '\0';
        call->file = profile_text(reader->profile, line + 2);
        call->line = (uint32_t)number;
    }
    return true;
}

static struct metric metric_for(const char *event, double period)
{
    if (period == 0 || !*event)
        return metric_of(METRIC_SAMPLES, 1);
    if (strcmp(event, "cpu-clock") == 0 || strcmp(event, "task-clock") == 0)
        return metric_of(METRIC_CPU, period);
    return (struct metric){METRIC_OTHER, UNIT_COUNT, event, "count", 0};
}

/* Events cannot be added up, so one is counted: the one that --value names, or the first. */
static bool is_counted(struct reader *reader, const struct perf_heading *heading)
{
    struct profile *profile = reader->profile;
    const struct note event = {profile_text(profile, heading->event)};
    const char *wanted = profile->query.wanted_value;
    const struct metric metric = metric_for(event.text, heading->period);

    if (!reader->event &&
        (!wanted || strcmp(wanted, event.text) == 0 || strcmp(wanted, metric.name) == 0)) {
        reader->event = event.text;
        profile->intake.has_wanted_value = true;
        profile_measure(profile, metric);
    }
    if (event.text != reader->event)
        table_intern(&reader->other_events, &event, text);
    return event.text == reader->event;
}

/* perf prints the thread's id alone unless it is asked for both, and only the thread's name. */
static uint32_t thread_of(struct profile *profile, const struct perf_heading *heading)
{
    const char *name = profile_text(profile, heading->command);
    const uint32_t id = heading->pid ? profile_process(profile, 0, heading->pid) : 0;
    struct process *process = &profile->processes.items[id];
    const uint32_t thread = profile_thread(profile, id, heading->tid);

    if (id && (!*process->program || heading->pid == heading->tid)) {
        process->pid = heading->pid;
        process->program = name;
        process->state = PROCESS_UNRECORDED;
    }
    profile->threads.items[thread].name = name;
    return thread;
}

static bool begin_sample(struct reader *reader, const struct perf_heading *heading)
{
    struct perf_frame frame;

    reader->is_in_sample = true;
    if (text_starts_with(heading->event, "PERF_RECORD_") ||
        text_starts_with(heading->rest, "PERF_RECORD_") || !is_counted(reader, heading))
        return true;
    const bool is_weighed = reader->profile->intake.metric.kind != METRIC_SAMPLES;
    reader->sample = (struct sample){.value = is_weighed ? heading->period : 1,
                                     .count = 1,
                                     .thread = thread_of(reader->profile, heading)};
    if (!perf_frame_parse(heading->rest, &frame))
        return true;
    const bool ok = add_call(reader, &frame);
    reader->has_call_from_heading = true;
    return ok;
}

static bool read_line(struct reader *reader)
{
    struct perf_heading heading;
    struct perf_frame frame;

    if (reader->lines.line.count > MAX_LINE_BYTES)
        return past_limit(reader, MAX_LINE_BYTES, "bytes in a line");
    array_push(&reader->lines.line, '\0');
    char *line = reader->lines.line.items;
    for (size_t size = strlen(line); size > 0 && strchr(" \t", line[size - 1]); size--)
        line[size - 1] = '\0';

    if (!*line)
        return end_sample(reader);
    if (*line != '\t' && perf_heading_parse(line, &heading) && (heading.has_time || *line != '#'))
        return end_sample(reader) && begin_sample(reader, &heading);
    if (reader->is_in_sample && perf_frame_parse(line, &frame))
        return add_call(reader, &frame);
    if (*line != '#' && !read_source_line(reader, line) && reader->bad_lines++ == 0)
        reader->first_bad_line = reader->lines.number;
    return true;
}

static bool judge_whole(struct reader *reader, FILE *file)
{
    struct profile *profile = reader->profile;
    const char *wanted = profile->query.wanted_value;
    struct phrase others = {""};

    FOR_EACH (event, &reader->other_events)
        others = phrase_of("%s%s%s", others.text, *others.text ? ", " : "", event->text);
    if (ferror(file))
        return complain("cannot read %s: %s", reader->name, strerror(errno));
    if (!reader->event)
        return wanted && *others.text
                   ? complain("%s has no event called %s; it has %s", reader->name, wanted,
                              others.text)
                   : complain("%s is the text of `perf script`, but has no samples", reader->name);
    if (*others.text && !wanted) {
        const uint32_t id = profile_warn(
            profile,
            "%s has several events, and the figures are of %s. --value takes its others: %s",
            reader->name, reader->event, others.text);
        profile->warnings.items[id].is_advice = true;
    }
    if (reader->bad_lines > 0)
        profile_warn(profile, "%s: %s not as `perf script` prints them, from line %zu, skipped",
                     reader->name, counted((double)reader->bad_lines, "line").text,
                     reader->first_bad_line);
    return true;
}

static bool read_perf_script(struct profile *profile, const struct source *source)
{
    struct reader reader = {
        .profile = profile, .name = source->name, .lines = text_lines_of(source->file)};
    bool ok = true;

    while (ok && text_lines_next_of(&reader.lines, source))
        ok = read_line(&reader);
    ok = ok && end_sample(&reader) && judge_whole(&reader, source->file);
    text_lines_free(&reader.lines);
    table_free(&reader.known);
    table_free(&reader.other_events);
    array_free(&reader.calls);
    return ok;
}

/* A heading with a frame on it or under it, which perf's own warnings may come before. */
static bool recognises(struct bytes head)
{
    char *text = text_lines_decode(head), *rest = text;
    bool is_after_heading = false, is_found = false;
    struct perf_heading heading;
    struct perf_frame frame;

    for (char *line; !is_found && (line = strsep(&rest, "\n"));) {
        is_found =
            is_after_heading && *line && strchr(" \t", *line) && perf_frame_parse(line, &frame);
        is_after_heading = !is_found && *line != '#' && perf_heading_parse(line, &heading);
        is_found |= is_after_heading && heading.has_time && !strchr(heading.command, ';') &&
                    perf_frame_parse(heading.rest, &frame) && *frame.symbol;
    }
    free(text);
    return is_found;
}

const struct importer perf_script_importer = {recognises, read_perf_script};
