#include "attach/image.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "attach/stacks/go.h"
#include "base/proc.h"
#include "format/sink.h"
#include "settings/duration.h"

#define MAP_PERIOD_NS (10 * NS_PER_MS)

void image_learn_command(struct image *image)
{
    struct program_names *names = &image->names;

    if (names->command_size > 0 || image->awaits_exec)
        return;
    const size_t size =
        proc_command(proc_live_thread(image->pid), names->command, sizeof names->command);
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
        .mode = image->context->mode,
        .interval_ns = image->context->interval_ns,
        .host = bytes_of_text(image->context->host),
        .program = bytes_of_text(is_longer_name ? word : names->name),
        .command = {names->command, names->command_size},
    };
}

static void write_chunk(struct image *image, uint64_t time_ns)
{
    if (!image->chunks.encoder)
        return;
    image_learn_command(image);
    chunk_writer_flush(&image->chunks, image_describe(image), time_ns);
    free(image->chunks.encoder);
    image->chunks.encoder = NULL;
    space_forget_code(&image->space);
}

static void make_room(void *owner, uint64_t time_ns)
{
    struct image *image = owner;

    write_chunk(image, time_ns);
    image->chunks.encoder = allocate(1, sizeof *image->chunks.encoder);
}

static struct record describe(void *owner, enum record_type type, uint32_t id)
{
    const struct image *image = owner;

    if (type == RECORD_METHOD && kernel_stacks_own(id))
        return (struct record){type, .method = kernel_stacks_describe(&image->context->kernel, id)};
    if (type == RECORD_METHOD)
        return (struct record){type, .method = interpreter_describe(id)};
    struct module_record module = binaries_describe(&image->context->binaries, id);
    FOR_EACH (region, &image->space.regions) {
        if (region->binary && region->binary->module.id == id)
            module.load_bias = region->bias;
    }
    return (struct record){type, .module = module};
}

static int append(void *image, struct chunk_header header, struct bytes contents)
{
    return profile_file_append(&((struct image *)image)->context->file, header, contents) ? 0 : EIO;
}

struct image *image_begin(struct image_context *context, uint32_t pid, uint32_t parent_pid,
                          uint64_t time_ns)
{
    static const struct chunk_source source = {make_room, describe, append};
    struct image *image = allocate(1, sizeof *image);

    image->context = context;
    image->pid = image->space.pid = pid;
    image->parent_pid = parent_pid;
    image->chunks = (struct chunk_writer){&source, image, .code = &image->code,
                                          .header.image = profile_file_new_image(&context->file),
                                          .span.start_ns = time_ns};
    image->perf_map.folder = -1;
    image->perf_map.not_before_s = time_ns / NS_PER_S - 1; /* a file's time is coarser */
    return image;
}

/* The process names it by the pid, and puts it in the /tmp, of its own namespaces. That is held
 * open, for the lines that it writes as it ends. If it has changed its root since, the map is in
 * ours. */
static void find_perf_map(struct image *image)
{
    struct perf_map *map = &image->perf_map;
    const uint32_t inner_pid = proc_status(image->pid, "NStgid:", image->pid);
    const struct phrase folder = phrase_of("/proc/%u/root/tmp", proc_live_thread(image->pid));

    snprintf(map->path, sizeof map->path, "perf-%u.map", inner_pid);
    const bool is_in_ours = inner_pid == image->pid &&
                            access(phrase_of("%s/%s", folder.text, map->path).text, F_OK) != 0 &&
                            access(phrase_of("/tmp/%s", map->path).text, F_OK) == 0;
    map->folder = open(is_in_ours ? "/tmp" : folder.text, O_PATH | O_DIRECTORY | O_CLOEXEC);
    map->user = proc_status(image->pid, "Uid:", 0);
}

static void add_code(void *owner, struct code_record *line)
{
    struct image *image = owner;

    chunk_writer_add_code(&image->chunks, *line, image->map_checked_ns);
}

static void read_perf_map(struct image *image, uint64_t time_ns)
{
    image->map_checked_ns = time_ns;
    image->map_news_ns = 0;
    while (image->perf_map.folder >= 0 && !perf_map_read(&image->perf_map, add_code, image))
        continue;
}

/* Samples are taken in some time after they happened, so news waits for the first that is later. */
static void follow_perf_map(struct image *image, uint64_t time_ns)
{
    if (!image->map_news_ns && time_ns - image->map_checked_ns > MAP_PERIOD_NS) {
        if (image->perf_map.folder < 0)
            find_perf_map(image);
        image->map_checked_ns = time_ns;
        image->map_news_ns = perf_map_news_ns(&image->perf_map);
    }
    if (image->map_news_ns && image->map_news_ns <= time_ns)
        read_perf_map(image, time_ns);
}

void image_flush(struct image *image, uint64_t time_ns)
{
    if (image->map_news_ns)
        read_perf_map(image, image->map_checked_ns);
    write_chunk(image, time_ns);
}

static bool has_generated_code(struct walked_stack stack)
{
    for (size_t i = 0; i < stack.depth; i++) {
        if (frame_module(stack.frames[i]) == MODULE_NONE)
            return true;
    }
    return false;
}

void image_add_stack(struct image *image, const struct sample_record *sample,
                     const char *thread_name, struct walked_stack stack)
{
    if (has_generated_code(stack))
        follow_perf_map(image, sample->time_ns);
    chunk_writer_add_sample(&image->chunks, sample, bytes_of_text(thread_name), stack.frames,
                            stack.depth);
}

void image_add_sample(struct image *image, const struct event *event, const char *thread_name)
{
    struct walked_stack stack = walk_stack(&image->space, &event->sample);

    go_root_system_stack(&image->context->binaries, &stack);
    kernel_stacks_extend(&image->context->kernel, event->sample.kernel_chain, &stack);
    const struct sample_record sample = {.time_ns = event->time_ns,
                                         .weight_ns = image->context->period_ns,
                                         .tid = event->tid,
                                         .flags = stack.flags,
                                         .clock = CLOCKED_BY_PERF};

    image_add_stack(image, &sample, thread_name, stack);
    image->chunks.span.cpu_ns += sample.weight_ns;
}

void image_add_note(struct image *image, enum note_kind kind, const char *text)
{
    chunk_writer_add(&image->chunks,
                     &(struct record){RECORD_NOTE, .note = {bytes_of_text(text), kind}},
                     image->chunks.span.start_ns);
}

void image_end(struct image *image, struct end_record end, uint64_t time_ns)
{
    if (image->interpreter.is_unknown)
        image_add_note(image, NOTE_FLAW,
                       "this version or build of Python cannot be read, so its frames are missing");
    if (jvm_is_unknown(&image->jvm))
        image_add_note(image, NOTE_FLAW,
                       "this JVM is not HotSpot 8 to 25, so its Java frames are missing");
    if (jvm_has_coarse_code(&image->jvm))
        image_add_note(
            image, NOTE_FACT,
            "in Java code that was compiled before the recording, lines and inlined methods are "
            "those of the next safepoint; -XX:+UnlockDiagnosticVMOptions "
            "-XX:+DebugNonSafepoints makes them exact");
    read_perf_map(image, time_ns);
    chunk_writer_add(&image->chunks, &(struct record){RECORD_END, .end = end}, time_ns);
    write_chunk(image, time_ns);
    space_free(&image->space);
    interpreter_free(&image->interpreter);
    jvm_free(&image->jvm);
    code_table_free(&image->code);
    if (image->perf_map.folder >= 0)
        close(image->perf_map.folder);
    free(image);
}
