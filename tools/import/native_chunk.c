#include "import/native_chunk.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/unsymbolized.h"
#include "base/text.h"
#include "format/decoder.h"

static struct process *process_of(const struct native_reader *reader)
{
    return &reader->profile->processes.items[reader->image->process];
}

static void define(struct native_reader *reader, enum record_type type, uint64_t id,
                   uint32_t meaning)
{
    const struct definition key = {id, reader->image->process, type, 0};
    const uint32_t found = table_intern(&reader->definitions, &key, type);

    reader->definitions.items[found].meaning = meaning;
}

/* 0 if it was never defined. */
static uint32_t meaning_of(const struct native_reader *reader, enum record_type type, uint64_t id)
{
    const struct definition key = {id, reader->image->process, type, 0};
    const uint32_t found = id ? table_find(&reader->definitions, &key, type) : NOT_FOUND;

    return found == NOT_FOUND ? 0 : reader->definitions.items[found].meaning;
}

static uint32_t read_module(struct profile *profile, const struct module_record *record)
{
    const struct phrase build_id = in_hexadecimal(record->build_id.data, record->build_id.size);

    return profile_module(profile, (struct module){.path = profile_bytes(profile, record->path),
                                                   .build_id = build_id.text,
                                                   .file_size = record->file_size,
                                                   .checksum = record->checksum,
                                                   .modified_s = record->modified_s,
                                                   .load_bias = record->load_bias});
}

static const char *take_text(struct profile *profile, struct cursor *cursor)
{
    const char *text = profile_bytes(profile, (struct bytes){cursor->at, cursor->left});

    cursor_take(cursor, MIN(strlen(text) + 1, cursor->left));
    return text;
}

static uint32_t read_labels(struct profile *profile, struct bytes pairs)
{
    struct cursor cursor = cursor_over(pairs);
    uint32_t labels = 0;

    for (int count = 0; cursor.left > 0 && count < MAX_LABELS; count++) {
        const char *key = take_text(profile, &cursor);
        labels = profile_with_label(profile, labels, key, take_text(profile, &cursor));
    }
    return labels;
}

static uint32_t read_method(struct profile *profile, const struct method_record *method)
{
    if (method->name.size == 0)
        return 0;
    if (method->language == LANGUAGE_KERNEL)
        return profile_function(profile,
                                (struct function){.name = profile_bytes(profile, method->name),
                                                  .module = MODULE_NAME_KERNEL});
    const char *module = method->language == LANGUAGE_PYTHON ? MODULE_NAME_PYTHON
                         : method->language == LANGUAGE_JVM  ? MODULE_NAME_JVM
                                                             : MODULE_NAME_JIT;
    return profile_function(profile, (struct function){.name = profile_bytes(profile, method->name),
                                                       .module = module,
                                                       .file = profile_bytes(profile, method->file),
                                                       .line = (uint32_t)method->line,
                                                       .kind = FUNCTION_GENERATED});
}

static void read_thread(struct native_reader *reader, const struct thread_record *record)
{
    struct profile *profile = reader->profile;
    const uint32_t id = profile_thread(profile, reader->image->process, (uint32_t)record->tid);

    if (record->name.size > 0)
        profile->threads.items[id].name = profile_bytes(profile, record->name);
}

static uint32_t locate_method(struct native_reader *reader, uint64_t frame)
{
    struct profile *profile = reader->profile;
    const uint32_t function = meaning_of(reader, RECORD_METHOD, frame_method(frame));

    if (!function)
        return profile_named_location(profile, NAME_UNKNOWN);
    const struct frame line = {profile->functions.items[function].file, function, frame_line(frame),
                               0};
    return profile_location(profile, (struct location){.frame = profile_frame(profile, line)});
}

static const char *name_of_mark(uint64_t mark)
{
    static const char *const names[] = {[MARK_GAP] = NAME_GAP,
                                        [MARK_COROUTINE] = NAME_COROUTINE,
                                        [MARK_GOROUTINE] = NAME_GOROUTINE,
                                        [MARK_GO_SYSTEM_STACK] = NAME_GO_SYSTEM_STACK,
                                        [MARK_KERNEL] = NAME_KERNEL,
                                        [MARK_PAGE_FAULT] = NAME_PAGE_FAULT};

    return mark < LENGTH(names) ? names[mark] : NAME_UNKNOWN;
}

static uint32_t locate(struct native_reader *reader, uint64_t frame)
{
    struct profile *profile = reader->profile;

    if (frame_module(frame) == MODULE_GAP)
        return profile_named_location(profile, name_of_mark(frame_address(frame)));
    if (frame_module(frame) == MODULE_MANAGED)
        return locate_method(reader, frame);
    if (frame_module(frame) == MODULE_NONE)
        return code_map_locate(&reader->image->code, profile, frame_address(frame));

    const uint32_t module = meaning_of(reader, RECORD_MODULE, frame_module(frame));
    return module ? profile_location(profile, (struct location){.address = frame_address(frame),
                                                                .module = module})
                  : profile_named_location(profile, NAME_UNKNOWN);
}

static uint32_t mark_if(struct profile *profile, bool wanted, uint32_t stack, const char *marker)
{
    return wanted ? profile_stack(profile, stack, profile_named_location(profile, marker)) : stack;
}

static uint32_t stack_of(struct native_reader *reader, uint32_t node_id, uint8_t flags)
{
    struct profile *profile = reader->profile;
    struct chunk_node *node = &reader->nodes.items[node_id];
    const bool is_cut = flags & SAMPLE_TRUNCATED, is_unwalked = flags & SAMPLE_UNWALKED;
    uint32_t *stack = &node->stacks[is_cut + 2 * is_unwalked];

    if (node_id == 0)
        return mark_if(profile, is_unwalked, mark_if(profile, is_cut, 0, NAME_TRUNCATED),
                       NAME_UNWALKED);
    if (node->code_version != reader->code_version) {
        node->code_version = reader->code_version;
        memset(node->stacks, 0, sizeof node->stacks);
    }
    if (*stack == 0) {
        const uint32_t caller = stack_of(reader, node->parent, flags);
        *stack = profile_stack(profile, caller, locate(reader, node->frame));
    }
    return *stack;
}

static uint32_t with_state(struct profile *profile, uint32_t stack, uint8_t flags)
{
    const char *wait = flags & SAMPLE_STOPPED    ? NAME_STOPPED
                       : flags & SAMPLE_RUNNABLE ? NAME_RUNNABLE
                       : flags & SAMPLE_GIL      ? NAME_GIL
                                                 : NAME_WAITING;

    if (flags & SAMPLE_OFF_CPU)
        return mark_if(profile, true, stack, wait);
    if (profile->stacks.items[stack].flags & SAMPLE_KERNEL) /* it has the kernel's own frames */
        return stack;
    stack = mark_if(profile, flags & SAMPLE_KERNEL, stack, NAME_KERNEL);
    return mark_if(profile, flags & SAMPLE_PAGE_FAULT, stack, NAME_PAGE_FAULT);
}

static void read_sample(struct native_reader *reader, const struct sample_record *record)
{
    struct profile *profile = reader->profile;
    const bool is_waiting = record->flags & SAMPLE_OFF_CPU;
    struct sample sample = {.time_ns = record->time_ns,
                            .value = (double)record->weight_ns,
                            .count = 1,
                            .is_in_step = record->clock == CLOCKED_IN_STEP};

    if (profile->query.value)
        return;
    reader->code_version += code_map_advance(&reader->image->code, record->time_ns);
    code_map_catch_up(&reader->image->code, profile);
    if (record->clock < CLOCK_KINDS)
        profile->recording.samples_by_clock[record->clock]++;
    /* Stacks that no sample in the window has need no names. */
    if (record->time_ns >= profile->query.from_ns &&
        (record->time_ns <= profile->query.to_ns || is_waiting)) {
        sample.stack =
            with_state(profile, stack_of(reader, record->node, record->flags), record->flags);
        sample.thread = profile_thread(profile, reader->image->process, record->tid);
        sample.labels = meaning_of(reader, RECORD_LABELS, record->labels);
    }
    if (is_waiting && reader->chunk.record.interval_ns > 0)
        sample.count = fmax(1, round(sample.value / (double)reader->chunk.record.interval_ns));
    reader->chunk.sampled_ns += sample.value;
    if (reader->nodes.items[record->node].has_generated_code)
        process_of(reader)->generated_ns += sample.value;
    profile_add(profile, sample);
}

static void read_event(struct native_reader *reader, const struct event_record *record)
{
    struct profile *profile = reader->profile;
    struct event event = {0};

    if (!event_is_wanted(profile, record->kind))
        return;
    if (record->kind != EVENT_FREE) {
        reader->code_version += code_map_advance(&reader->image->code, record->time_ns);
        code_map_catch_up(&reader->image->code, profile);
        event.stack = stack_of(reader, (uint32_t)record->node, (uint8_t)record->flags);
        event.thread = profile_thread(profile, reader->image->process, (uint32_t)record->tid);
        event.labels = meaning_of(reader, RECORD_LABELS, record->labels);
    }
    replay_event(&reader->image->replay, &reader->chunk, record, event);
}

static void read_span(struct native_reader *reader, const struct span_record *span)
{
    reader->chunk.span = *span;
    if (span->unwritten_events > 0) {
        replay_lose(&reader->image->replay, reader->profile);
        if (reader->profile->query.value || reader->profile->query.side_values)
            profile_warn(reader->profile, "some allocations or waits for locks could not be "
                                          "written, and the figures lack them");
    }
    replay_cover(&reader->image->replay, &reader->chunk);
}

static void read_node(struct native_reader *reader, const struct node_record *node)
{
    const bool has_generated_code = frame_module(node->frame) == MODULE_NONE ||
                                    reader->nodes.items[node->parent].has_generated_code;

    array_push(&reader->nodes, (struct chunk_node){.frame = node->frame,
                                                   .parent = node->parent,
                                                   .has_generated_code = has_generated_code});
}

static void read_note(struct profile *profile, const struct note_record *note)
{
    const char *text = profile_bytes(profile, note->text);

    if (note->kind == NOTE_FACT)
        profile_note(profile, text);
    else
        profile_warn(profile, "while recording: %s", text);
}

static void read_record(struct native_reader *reader, const struct record *record)
{
    struct profile *profile = reader->profile;

    switch (record->type) {
    case RECORD_PROCESS:
        native_process_describe(&reader->chunk, &record->process);
        reader->values |= (record->process.heap_period ? HEAP_VALUES : 0U) |
                          (record->process.records_locks ? LOCK_VALUES : 0U);
        break;
    case RECORD_SPAN:
        read_span(reader, &record->span);
        break;
    case RECORD_MODULE:
        define(reader, RECORD_MODULE, record->module.id, read_module(profile, &record->module));
        if (process_of(reader)->runtime == RUNTIME_OTHER)
            process_of(reader)->runtime =
                unsymbolized_runtime(profile_bytes(profile, record->module.path));
        break;
    case RECORD_THREAD:
        read_thread(reader, &record->thread);
        break;
    case RECORD_LABELS:
        define(reader, RECORD_LABELS, record->labels.id,
               read_labels(profile, record->labels.pairs));
        break;
    case RECORD_METHOD:
        define(reader, RECORD_METHOD, record->method.id, read_method(profile, &record->method));
        process_of(reader)->has_code_names |= record->method.language == LANGUAGE_JVM;
        break;
    case RECORD_CODE:
        code_map_add(&reader->image->code, &record->code);
        process_of(reader)->has_code_names = true;
        break;
    case RECORD_SYMBOL:
        profile_export(profile, meaning_of(reader, RECORD_MODULE, record->symbol.module),
                       &record->symbol);
        break;
    case RECORD_NOTE:
        read_note(profile, &record->note);
        break;
    case RECORD_END:
        reader->chunk.has_ending = true;
        reader->chunk.ending = record->end;
        break;
    case RECORD_CHILD:
        native_process_add_child(&reader->chunk, &record->child);
        break;
    case RECORD_EVENT:
        read_event(reader, &record->event);
        break;
    case RECORD_NODE:
        read_node(reader, &record->node);
        break;
    case RECORD_SAMPLE:
        read_sample(reader, &record->sample);
        break;
    }
}

void native_read_chunk(struct native_reader *reader, const struct chunk_header *header,
                       struct bytes contents)
{
    const struct image key = {.process =
                                  profile_process(reader->profile, header->run, header->image)};
    const uint32_t id = table_intern(&reader->images, &key, process);
    struct image *image = reader->image = &reader->images.items[id];
    struct decoder decoder = decoder_over(contents);

    if (header->sequence > image->next_sequence) {
        reader->missing_chunks += header->sequence - image->next_sequence;
        replay_lose(&image->replay, reader->profile);
    } else if (header->sequence < image->next_sequence) { /* files were concatenated */
        image->replay = (struct replay){0};
    }
    image->next_sequence = header->sequence + 1;
    reader->chunk = (struct native_process){.profile = reader->profile, .id = image->process};
    reader->nodes.count = 0;
    array_push(&reader->nodes, (struct chunk_node){0});

    reader->profile->intake.process = image->process;
    for (struct record record; decoder_next(&decoder, &record);)
        read_record(reader, &record);
    code_map_catch_up(&image->code, reader->profile);
    native_process_end_chunk(&reader->chunk);
    image->has_ended = reader->chunk.has_ending;
    reader->profile->intake.process = 0;
}

void native_reader_free(struct native_reader *reader)
{
    FOR_EACH (image, &reader->images)
        code_map_free(&image->code);
    table_free(&reader->images);
    table_free(&reader->definitions);
    array_free(&reader->nodes);
}
