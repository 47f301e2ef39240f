/* synthesize FOLDER FILES SAMPLES: writes that many profiles of that many samples each, from
 * several hosts. All draw on the same 20,000 stacks in this program's own code. */
#include <link.h>
#include <stdlib.h>

#include "support/synthetic.h"

enum { STACKS = 20000, DEPTH = 24, THREADS = 8, HOSTS = 10, CHUNK_SAMPLES = 500 };

int main(int count, char **arguments);

static int note_load_bias(struct dl_phdr_info *program, size_t size, void *bias)
{
    (void)size;
    *(uint64_t *)bias = program->dlpi_addr;
    return 1;
}

static void write_profile(const char *path, long number, long samples, struct module_record module)
{
    struct synthetic *image = synthetic_open(path, 1000 + (uint32_t)number);
    const uint64_t code = (uintptr_t)main - module.load_bias;
    uint64_t frames[DEPTH];
    char host[32];

    snprintf(host, sizeof host, "host%ld", number % HOSTS);
    image->process.host = bytes_of_text(host);
    for (long i = 0; i < samples; i++) {
        if (i % CHUNK_SAMPLES == 0) {
            synthetic_flush(image);
            synthetic_add(image, (struct record){RECORD_MODULE, .module = module});
        }
        uint64_t digits = (uint64_t)lrand48() % STACKS;
        for (int depth = 0; depth < DEPTH; depth++, digits /= 4)
            frames[depth] = frame_at(1, code + 4 * (uint64_t)depth + digits % 4);
        image->sample.tid = (uint32_t)(image->process.pid + (uint64_t)i % THREADS);
        synthetic_frames(image, frames, DEPTH, 1);
    }
    synthetic_end(image, ENDED_BY_EXIT, 0);
}

int main(int count, char **arguments)
{
    char program[PATH_MAX], path[PATH_MAX];

    if (count != 4 || !realpath("/proc/self/exe", program)) {
        fputs("usage: synthesize FOLDER FILES SAMPLES\n", stderr);
        return 2;
    }
    struct module_record module = {.id = 1, .path = bytes_of_text(program)};
    dl_iterate_phdr(note_load_bias, &module.load_bias);
    for (long number = 0; number < strtol(arguments[2], NULL, 10); number++) {
        snprintf(path, sizeof path, "%s/%ld.prof", arguments[1], number);
        write_profile(path, number, strtol(arguments[3], NULL, 10), module);
    }
    return 0;
}
