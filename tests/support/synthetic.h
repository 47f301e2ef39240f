/* Writes profiles with known contents, through the library's own encoder. */
#ifndef SUPPORT_SYNTHETIC_H
#define SUPPORT_SYNTHETIC_H

#include <stdio.h>

#include "format/chunk.h"
#include "format/encoder.h"
#include "format/sink.h"
#include "settings/duration.h"

#define SYNTHETIC_START_NS (UINT64_C(1700000000) * NS_PER_S)

/* One process image. Its members can be changed between calls. */
struct synthetic {
    FILE *file;
    struct chunk_header header;
    struct process_record process;
    struct span_record span;     /* of the chunk in hand */
    struct sample_record sample; /* the last one, and the pattern for the next */
    struct encoder encoder;
    struct chunk_packer packer;
};

/* Appends to the file: "program", on the host "elsewhere", with a 1 ms perf clock. */
struct synthetic *synthetic_open(const char *path, uint32_t pid);

void synthetic_add(struct synthetic *image, struct record record);

/* Adds samples one after another in time. `frames` run from the innermost outwards. */
void synthetic_frames(struct synthetic *image, const uint64_t *frames, size_t depth, int count);

/* The same for a stack of names, "main;work;leaf", which needs no binary. */
void synthetic_stack(struct synthetic *image, const char *names, int count);

/* Adds an event with such a stack, or with none for "", at the last sample's time and thread. */
void synthetic_event(struct synthetic *image, const char *names, struct event_record event);

/* Ends the chunk in hand. */
void synthetic_flush(struct synthetic *image);

/* Ends it, closes the file and frees the image. */
void synthetic_close(struct synthetic *image);

/* The same, after a record of how the process ended. */
void synthetic_end(struct synthetic *image, enum ending how, uint64_t code);

#endif
