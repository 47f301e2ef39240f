#include "model/profile.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

#include "format/sink.h"
#include "model/filter.h"

enum { WARNING_BYTES = 8192 };

static const struct marker {
    const char *name;
    uint8_t flags;
} markers[] = {
    {NAME_KERNEL, SAMPLE_KERNEL},
    {NAME_PAGE_FAULT, SAMPLE_KERNEL | SAMPLE_PAGE_FAULT},
    {NAME_WAITING, SAMPLE_WAITING},
    {NAME_RUNNABLE, SAMPLE_WAITING | SAMPLE_RUNNABLE},
    {NAME_STOPPED, SAMPLE_WAITING | SAMPLE_STOPPED},
    {NAME_CUT, SAMPLE_CUT},
    {NAME_GAP, 0},
    {NAME_UNWALKED, SAMPLE_UNWALKED},
    {NAME_UNKNOWN, 0},
};

static struct process blank_process(struct profile *profile)
{
    const char *blank = profile_text(profile, "");

    return (struct process){
        .host = blank, .program = blank, .command = blank, .title = blank, .next_program = blank};
}

void profile_init(struct profile *profile)
{
    *profile = (struct profile){.to_ns = UINT64_MAX, .slice_ns = NOMINAL_NS};
    const char *blank = profile->source = profile_text(profile, "");

    profile_module(profile, (struct module){0});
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
    table_free(&profile->warnings);
    table_free(&profile->notes);
    table_free(&profile->stand_ins);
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

uint32_t profile_function(struct profile *profile, struct function function)
{
    function.name = profile_text(profile, function.name);
    function.module = profile_text(profile, function.module);
    function.file = profile_text(profile, function.file);
    function.symbol = profile_text(profile, function.symbol);
    for (size_t i = 0; function.name[0] == '[' && i < LENGTH(markers); i++) {
        if (strcmp(function.name, markers[i].name) == 0) {
            function.kind = FUNCTION_MARKER;
            function.flags = markers[i].flags;
        }
    }
    return table_intern(&profile->functions, &function, file);
}

uint32_t profile_frame(struct profile *profile, struct frame frame)
{
    frame.file = profile_text(profile, frame.file);
    return table_intern(&profile->frames, &frame, inlined_into);
}

uint32_t profile_location(struct profile *profile, struct location location)
{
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
    struct stack stack = {.caller = caller, .location = location};
    const size_t known = profile->stacks.count;
    uint32_t id = profile->stacks.items[caller].first_callee;

    if (id == 0) {
        id = profile->stacks.items[caller].first_callee = (uint32_t)known;
        array_push(&profile->stacks, stack);
    } else if (profile->stacks.items[id].location != location) {
        id = table_intern(&profile->stacks, &stack, location);
    }
    if (id == known) {
        const struct stack *outer = &profile->stacks.items[caller];
        stack.depth = (uint16_t)MIN(outer->depth + 1, UINT16_MAX);
        stack.flags = outer->flags | function_of(profile, leaf_of(profile, id))->flags;
        profile->stacks.items[id] = stack;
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

static void add_to_tally(struct profile *profile, struct tally tally, struct amount amount)
{
    tally.amount = (struct amount){0};
    const uint32_t id = table_intern(&profile->tallies, &tally, slice);

    amount_add(&profile->tallies.items[id].amount, amount);
}

static uint32_t run_in_hand(struct profile *profile)
{
    const struct run run = {.recorded_id = profile->processes.items[profile->process_in_hand].run,
                            .file = profile->process_in_hand ? 0 : (uint32_t)profile->file_count};

    return table_intern(&profile->runs, &run, file);
}

/* The length of a run is not known until it is read, so slices start short and join in pairs. */
static uint32_t next_slice(struct profile *profile, double ns)
{
    while (profile->sliced_ns >= MAX_SLICES * profile->slice_ns) {
        __typeof__(profile->tallies) old = profile->tallies;
        memset(&profile->tallies, 0, sizeof old);
        FOR_EACH (tally, &old) {
            tally->slice /= 2;
            add_to_tally(profile, *tally, tally->amount);
        }
        table_free(&old);
        profile->slice_ns *= 2;
    }
    const uint32_t slice = (uint32_t)(profile->sliced_ns / profile->slice_ns);
    profile->sliced_ns += ns;
    return slice;
}

/* A wait can be long, so it is cut to size. Any other sample is in or out. */
static bool clip_to_window(const struct profile *profile, struct sample *sample, bool is_waiting)
{
    if (!is_waiting)
        return sample->time_ns >= profile->from_ns && sample->time_ns <= profile->to_ns;

    const uint64_t end = MIN(sample->time_ns, profile->to_ns);
    if (end <= profile->from_ns)
        return false;
    const double ns =
        MIN(sample->ns - (double)(sample->time_ns - end), (double)(end - profile->from_ns));
    if (ns <= 0)
        return false;
    sample->count = MAX(1, (double)(uint64_t)(sample->count * ns / sample->ns + 0.5));
    sample->ns = ns;
    sample->time_ns = end;
    return true;
}

static uint32_t thread_to_keep(struct profile *profile, uint32_t thread)
{
    const unsigned keep = profile->keep;

    if (keep & KEEP_THREADS)
        return thread;
    if (!(keep & (KEEP_PROCESSES | KEEP_PROGRAMS | KEEP_HOSTS)))
        return 0;
    const uint32_t id = profile->threads.items[thread].process;
    const struct process *process = &profile->processes.items[id];
    const struct stand_in first = {keep & KEEP_HOSTS ? process->host : NULL,
                                   keep & KEEP_PROGRAMS ? process->program : NULL,
                                   keep & KEEP_PROCESSES ? id : 0, thread};
    const uint32_t found = table_intern(&profile->stand_ins, &first, process);
    return profile->stand_ins.items[found].thread;
}

void profile_add(struct profile *profile, struct sample sample)
{
    const bool is_waiting = profile->stacks.items[sample.stack].flags & SAMPLE_WAITING;
    /* Before the filters, since a run in which nothing passes them still counts. */
    const uint32_t run = profile->keep & KEEP_SLICES ? run_in_hand(profile) : 0;

    profile->read_ns += sample.ns;
    profile->has_untimed_samples |= sample.time_ns == 0;
    if (!(sample.count > 0) || (sample.time_ns && !clip_to_window(profile, &sample, is_waiting)))
        return;
    if (profile->filter && !filter_admits(profile, &sample))
        return;
    if (sample.stack == 0)
        sample.stack = profile_stack(profile, 0, profile_named_location(profile, NAME_UNKNOWN));

    const struct amount amount = {sample.ns, is_waiting ? sample.ns : 0, sample.count,
                                  sample.ns * sample.ns / sample.count};
    const struct tally tally = {
        .stack = sample.stack,
        .thread = thread_to_keep(profile, sample.thread),
        .labels = profile->keep & KEEP_LABELS ? sample.labels : 0,
        .run = run,
        .slice = profile->keep & KEEP_SLICES ? next_slice(profile, sample.ns) : 0,
    };
    add_to_tally(profile, tally, amount);
    amount_add(&profile->threads.items[sample.thread].amount, amount);
    if (profile->keep & KEEP_SAMPLES)
        array_push(&profile->samples, sample);
}

static void widen(uint64_t *start_ns, uint64_t *end_ns, uint64_t from_ns, uint64_t to_ns)
{
    if (from_ns && (!*start_ns || from_ns < *start_ns))
        *start_ns = from_ns;
    *end_ns = MAX(*end_ns, to_ns);
}

void profile_cover(struct profile *profile, uint64_t start_ns, uint64_t end_ns)
{
    widen(&profile->start_ns, &profile->end_ns, start_ns, end_ns);
    if (profile->keep & KEEP_SLICES) {
        const uint32_t id = run_in_hand(profile);
        struct run *run = &profile->runs.items[id];
        widen(&run->start_ns, &run->end_ns, start_ns, end_ns);
    }
}

void profile_warn(struct profile *profile, const char *format, ...)
{
    char text[WARNING_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    const struct warning warning = {profile_text(profile, text)};
    table_intern(&profile->warnings, &warning, text);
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
