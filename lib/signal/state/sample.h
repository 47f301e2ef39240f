/* A sample, as it goes from the clock through the walker to the ring. */
#ifndef STATE_SAMPLE_H
#define STATE_SAMPLE_H

#include "format/records.h"
#include "signal/state/thread.h"

/* A stack that is too deep keeps its outermost frames too, after a MARK_GAP frame. */
enum { TRACE_OUTER_FRAMES = 256, TRACE_CAPACITY = STACK_MAX_FRAMES + TRACE_OUTER_FRAMES };

struct trace {
    uint32_t depth;
    uint32_t walked; /* with the frames left out */
    bool has_generated_code;
    uint64_t frames[TRACE_CAPACITY]; /* innermost first */
};

enum { TRACE_GAP = STACK_MAX_FRAMES - 1 - TRACE_OUTER_FRAMES };

/* For an array that has a word for each frame, as the next function moves the frames. */
static inline void trace_move_outer_words(uint64_t *words, uint32_t depth)
{
    memmove(&words[TRACE_GAP + 1], &words[depth - TRACE_OUTER_FRAMES],
            TRACE_OUTER_FRAMES * sizeof *words);
}

/* For a trace of STACK_MAX_FRAMES or more. */
static inline void trace_keep_only_outer_frames(struct trace *trace)
{
    trace_move_outer_words(trace->frames, trace->depth);
    trace->frames[TRACE_GAP] = frame_at(MODULE_GAP, 0);
    trace->depth = STACK_MAX_FRAMES;
}

/* Only the frames in use are copied. */
struct sample {
    struct sample_record record;
    char thread_name[THREAD_NAME_BYTES];
    struct trace trace;
};

/* Fills in the time and all that comes from the thread. Signal-safe. */
static inline void sample_stamp(struct sample *sample, const struct thread *thread)
{
    sample->record = (struct sample_record){
        .time_ns = vdso_time(CLOCK_REALTIME),
        .tid = (uint32_t)thread->tid,
        .labels = thread->labels,
    };
    memcpy(sample->thread_name, thread->name, sizeof sample->thread_name);
}

#endif
