#include "outside/image.h"

#include <string.h>
#include <sys/param.h>

#include "base/proc.h"
#include "format/sink.h"
#include "outside/go.h"
#include "settings/duration.h"

#define MAP_PERIOD_NS (10 * NS_PER_MS)

struct image *image_begin(struct image_context *context, uint32_t pid, uint32_t parent_pid,
                          uint64_t time_ns)
{
    struct image *image = allocate(1, sizeof *image);

    image->context = context;
    image->pid = image->space.pid = image->jit_map.pid = pid;
    image->parent_pid = parent_pid;
    image->header.image = profile_file_new_image(&context->file);
    image->span.start_ns = time_ns;
    image->jit_map.not_before_s = time_ns / NS_PER_S - 1; /* a file's time is coarser */
    return image;
}

void image_learn_command(struct image *image)
{
    struct program_names *names = &image->names;

    if (names->command_size > 0)
        return;
    const size_t size = proc_command(image->pid, names->command, sizeof names->command);
    names->command_size = strcmp(proc_name(image->pid).text, names->name) == 0 ? size : 0;
}

struct process_record image_describe(const struct image *image)
{
    const struct program_names *names = &image->names;
    const char *word = text_base_name(names->command);
    /* The kernel's name is cut short, and the first word may be a title or an interpreter. */
    const bool is_longer_name = names->command_size > 0 &&
                                strlen(names->name) == sizeof names->name - 1 &&
                                text_starts_with(word, names->name);

    return (struct process_record){
        .pid = image->pid,
        .parent_pid = image->parent_pid,
        .interval_ns = image->context->interval_ns,
        .host = bytes_of_text(image->context->host),
        .program = bytes_of_text(is_longer_name ? word : names->name),
        .command = {names->command, image->header.sequence == 0 ? names->command_size : 0},
    };
}

void image_flush(struct image *image, uint64_t time_ns)
{
    if (!image->encoder)
        return;
    image_learn_command(image);
    time_ns = MAX(time_ns, image->span.start_ns);
    image->span.duration_ns = time_ns - image->span.start_ns;
    image->header.samples = image->encoder->sample_count;
    encoder_add(image->encoder, &(struct record){RECORD_PROCESS, .process = image_describe(image)});
    encoder_add(image->encoder, &(struct record){RECORD_SPAN, .span = image->span});
    if (profile_file_append(&image->context->file, image->header, encoder_finish(image->encoder))) {
        image->header.sequence++;
        image->span = (struct span_record){.start_ns = time_ns};
    } else {
        image->span.unwritten += image->header.samples;
    }
    free(image->encoder);
    image->encoder = NULL;
    space_forget_code(&image->space);
}

static struct encoder *encoder_with_room(struct image *image, uint64_t time_ns)
{
    if (image->encoder && !encoder_has_room(image->encoder))
        image_flush(image, time_ns);
    return image->encoder ? image->encoder : (image->encoder = allocate(1, sizeof *image->encoder));
}

static void add_code_names(struct image *image, uint64_t time_ns)
{
    struct record record = {.type = RECORD_CODE};

    image->map_read_ns = time_ns;
    for (jit_map_refresh(&image->jit_map); jit_map_next(&image->jit_map, &record.code);)
        encoder_add(encoder_with_room(image, time_ns), &record);
}

static void define_module(struct image *image, uint32_t id)
{
    struct module_record module = binaries_describe(&image->context->binaries, id);

    FOR_EACH (region, &image->space.regions) {
        if (region->copy && region->copy->module.id == id)
            module.load_bias = region->copy->module.bias - region->shift;
    }
    encoder_add(image->encoder, &(struct record){RECORD_MODULE, .module = module});
}

static void define_frames(struct image *image, const uint64_t *frames, size_t count)
{
    for (const uint64_t *frame = frames; frame < frames + count; frame++) {
        const uint32_t module = frame_module(*frame);
        if (module != MODULE_NONE && module < MODULE_MANAGED &&
            encoder_first_mention(image->encoder, RECORD_MODULE, module))
            define_module(image, module);
    }
}

static bool has_generated_code(struct walked_stack stack)
{
    for (size_t i = 0; i < stack.depth; i++) {
        if (frame_module(stack.frames[i]) == MODULE_NONE)
            return true;
    }
    return false;
}

void image_add_sample(struct image *image, const struct event *event, const char *thread_name)
{
    struct walked_stack stack = walk_stack(&image->space, &event->sample);

    go_root_system_stack(&image->context->binaries, &stack);
    const struct thread_record thread = {event->tid, bytes_of_text(thread_name)};
    const struct sample_record sample = {.time_ns = event->time_ns,
                                         .weight_ns = image->context->period_ns,
                                         .tid = event->tid,
                                         .flags = stack.flags,
                                         .clock = CLOCKED_BY_PERF};

    if (has_generated_code(stack) && event->time_ns - image->map_read_ns > MAP_PERIOD_NS)
        add_code_names(image, event->time_ns);
    struct encoder *encoder = encoder_with_room(image, event->time_ns);
    if (encoder_first_mention(encoder, RECORD_THREAD,
                              crc32_z(thread.tid, thread.name.data, thread.name.size)))
        encoder_add(encoder, &(struct record){RECORD_THREAD, .thread = thread});
    define_frames(image, stack.frames,
                  encoder_add_sample(encoder, &sample, stack.frames, stack.depth));
    image->span.cpu_ns += sample.weight_ns;
}

void image_add_note(struct image *image, enum note_kind kind, const char *text)
{
    encoder_add(encoder_with_room(image, image->span.start_ns),
                &(struct record){RECORD_NOTE, .note = {bytes_of_text(text), kind}});
}

void image_end(struct image *image, struct end_record end, uint64_t time_ns)
{
    if (image->map_read_ns)
        add_code_names(image, time_ns);
    encoder_add(encoder_with_room(image, time_ns), &(struct record){RECORD_END, .end = end});
    image_flush(image, time_ns);
    space_free(&image->space);
    jit_map_close(&image->jit_map);
    free(image);
}
