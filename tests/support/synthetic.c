#include "support/synthetic.h"

#include <stdlib.h>

static void require(bool condition)
{
    if (!condition) {
        perror("cannot write a synthetic profile");
        abort();
    }
}

struct synthetic *synthetic_open(const char *path, uint32_t pid)
{
    static uint64_t images;
    struct synthetic *image = calloc(1, sizeof *image);

    require(image && (image->file = fopen(path, "ab")));
    image->header = (struct chunk_header){.run = 1, .image = ++images};
    image->process = (struct process_record){.pid = pid,
                                             .interval_ns = NS_PER_MS,
                                             .host = bytes_of_text("elsewhere"),
                                             .program = bytes_of_text("program")};
    image->span.start_ns = SYNTHETIC_START_NS;
    image->sample = (struct sample_record){.time_ns = SYNTHETIC_START_NS,
                                           .weight_ns = NS_PER_MS,
                                           .tid = pid,
                                           .clock = CLOCKED_BY_PERF};
    return image;
}

void synthetic_add(struct synthetic *image, struct record record)
{
    require(encoder_add(&image->encoder, &record));
}

void synthetic_flush(struct synthetic *image)
{
    static uint8_t buffer[CHUNK_BOUND(ENCODER_MAX_OUTPUT)];

    image->span.duration_ns = image->sample.time_ns - image->span.start_ns;
    synthetic_add(image, (struct record){RECORD_PROCESS, .process = image->process});
    synthetic_add(image, (struct record){RECORD_SPAN, .span = image->span});
    image->header.samples = image->encoder.sample_count;
    const struct bytes chunk =
        chunk_pack(&image->packer, image->header, encoder_finish(&image->encoder), buffer);
    require(fwrite(chunk.data, chunk.size, 1, image->file) == 1 && fflush(image->file) == 0);
    image->header.sequence++;
    image->span = (struct span_record){.start_ns = image->sample.time_ns};
}

void synthetic_frames(struct synthetic *image, const uint64_t *frames, size_t depth, int count)
{
    for (int i = 0; i < count; i++) {
        if (!encoder_has_room(&image->encoder))
            synthetic_flush(image);
        image->sample.time_ns += image->sample.weight_ns;
        image->span.cpu_ns += image->sample.weight_ns;
        encoder_add_sample(&image->encoder, &image->sample, frames, depth);
    }
}

/* Fills `frames` from its end, and gives how many there are. */
static size_t name_frames(struct synthetic *image, const char *names,
                          uint64_t frames[STACK_MAX_FRAMES])
{
    size_t depth = 0;

    for (const char *name = names; *name; depth++) {
        const struct bytes text = {name, strcspn(name, ";")};
        const uint64_t id = crc32(0, text.data, (uInt)text.size);
        require(depth < STACK_MAX_FRAMES);
        if (encoder_first_mention(&image->encoder, RECORD_METHOD, id))
            synthetic_add(image,
                          (struct record){RECORD_METHOD, .method = {.id = id, .name = text}});
        frames[STACK_MAX_FRAMES - 1 - depth] = frame_at(MODULE_MANAGED, id << FRAME_LINE_BITS);
        name += text.size + (name[text.size] == ';');
    }
    return depth;
}

void synthetic_stack(struct synthetic *image, const char *names, int count)
{
    uint64_t frames[STACK_MAX_FRAMES];
    const size_t depth = name_frames(image, names, frames);

    synthetic_frames(image, frames + STACK_MAX_FRAMES - depth, depth, count);
}

void synthetic_event(struct synthetic *image, const char *names, struct event_record event)
{
    uint64_t frames[STACK_MAX_FRAMES];

    if (!encoder_has_room(&image->encoder))
        synthetic_flush(image);
    const size_t depth = name_frames(image, names, frames);
    event.time_ns = image->sample.time_ns;
    event.tid = image->sample.tid;
    event.labels = image->sample.labels;
    encoder_add_event(&image->encoder, &event, frames + STACK_MAX_FRAMES - depth, depth);
}

void synthetic_close(struct synthetic *image)
{
    synthetic_flush(image);
    require(fclose(image->file) == 0);
    free(image);
}

void synthetic_end(struct synthetic *image, enum ending how, uint64_t code)
{
    synthetic_add(image, (struct record){RECORD_END, .end = {.how = how, .code = code}});
    synthetic_close(image);
}
