/* The library's side of chunk_writer.h: what its chunks say of the process, and which file each
 * goes to. Signal-safe; the drainer is its only caller. */
#ifndef RECORD_WRITER_H
#define RECORD_WRITER_H

#include "signal/base/intern.h"
#include "signal/record/chunk_writer.h"
#include "signal/state/sample.h"

#define WRITER_CPU_UNCOUNTED UINT64_MAX

struct writer {
    struct process_record process;
    struct chunk_writer chunks;
    uint64_t period; /* of rotation */
    _Atomic uint64_t cpu_seen;
    _Atomic uint64_t children_cpu_seen;
    bool is_failing;
    bool has_complained;
    bool has_held_blocks;    /* the file says which blocks of the heap are in use */
    bool has_generated_code; /* in any sample so far */
    uint8_t has_exports[INTERN_MAX_ENTRIES / 8 + 1]; /* a bit for each module: the file has them */
    struct encoder encoder;
    struct chunk_packer packer;
    uint8_t packed[CHUNK_BOUND(ENCODER_MAX_OUTPUT)];
};

/* `writer` is all zeroes. */
void writer_begin_image(struct writer *writer, const struct process_record *process);

/* Says whether the CPU time used from now on is meant to be covered by samples. */
void writer_count_cpu(struct writer *writer, bool counted);

/* Takes in what the program's perf map has gained. The earlier samples must have been added. */
void writer_read_perf_map(struct writer *writer);

/* May write a chunk first, to make room or because the sample belongs in the next file. */
void writer_add(struct writer *writer, const struct sample *sample);

/* The same for the stored events up to a time. A sample brings those before it along. */
void writer_add_events(struct writer *writer, uint64_t until_ns);

/* Whether any sample or event is yet to be written. */
bool writer_has_news(const struct writer *writer);

/* `end` may be NULL. Returns 0 or an error number. */
int writer_flush(struct writer *writer, const struct end_record *end);

#endif
