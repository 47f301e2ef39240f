/* One program in one process, and its chunks of the profile. */
#ifndef ATTACH_IMAGE_H
#define ATTACH_IMAGE_H

#include "attach/java/jvm.h"
#include "attach/perf/kernel_stack.h"
#include "attach/profile_file.h"
#include "attach/stacks/binaries.h"
#include "attach/stacks/interpreter.h"
#include "attach/stacks/space.h"
#include "signal/record/chunk_writer.h"
#include "signal/record/perf_map.h"

struct program_names {
    char name[16]; /* the kernel's */
    char command[1024];
    size_t command_size; /* 0 while it is not known */
};

/* What all images of a recording share. */
struct image_context {
    struct profile_file file;
    struct binaries binaries;
    struct kernel_stacks kernel;
    enum profile_mode mode;
    bool is_snapshot; /* of one instant, for `dump` */
    uint64_t interval_ns, period_ns;
    char host[HOST_NAME_MAX + 1];
};

struct image {
    struct image_context *context;
    uint32_t pid, parent_pid;
    struct program_names names;
    struct address_space space;
    struct chunk_writer chunks;
    struct code_table code;
    struct perf_map perf_map; /* with no path until a sample has generated code */
    uint64_t map_checked_ns, map_news_ns;
    struct interpreter interpreter;
    struct jvm jvm;
    uint64_t exec_mark;          /* see proc_exec_mark; 0 if the kernel told us of the exec */
    uint64_t listing, listed_ns; /* a hash of its mappings when they were last listed, and when */
    bool awaits_exec;            /* it is a command that is still our own fork */
};

/* The caller fills in the names and the regions. */
struct image *image_begin(struct image_context *context, uint32_t pid, uint32_t parent_pid,
                          uint64_t time_ns);

/* Reads its arguments, if they are still unknown and it still runs the same program. */
void image_learn_command(struct image *image);

/* It points into the image. */
struct process_record image_describe(const struct image *image);

void image_add_sample(struct image *image, const struct event *event, const char *thread_name);
void image_add_stack(struct image *image, const struct sample_record *sample,
                     const char *thread_name, struct walked_stack stack);
void image_add_note(struct image *image, enum note_kind kind, const char *text);

/* Writes the chunk in hand, unless it is empty. */
void image_flush(struct image *image, uint64_t time_ns);

/* Writes the last chunk, and frees the image. */
void image_end(struct image *image, struct end_record end, uint64_t time_ns);

#endif
