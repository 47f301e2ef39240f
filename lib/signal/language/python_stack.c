#include "signal/language/python_stack.h"

#include "signal/language/python_calls.h"
#include "signal/language/python_methods.h"

enum {
    MAX_FRAMES = 1 << 20,
    WALK_COST = 2,  /* of following a frame, in native frames */
    NAME_COST = 16, /* of naming one */
};

/* A place in the interpreter's chain of frames. */
struct chain {
    uintptr_t frame;
    uintptr_t cframe; /* in 3.11 and 3.12: the record of the group that `frame` starts */
};

struct group {
    uintptr_t first;
    uint32_t count;
    uintptr_t anchor; /* an address in the native frame that runs it, or 0 before 3.11 */
};

struct merge {
    struct reader *reader;
    struct trace *trace;
    const uintptr_t *stack_pointers;
    bool is_complete;
    uint32_t native_count;
    uint32_t next_native;
    uint32_t last_loop; /* the native frame that the last group was given to */
    uint32_t followed;
    uint64_t native[STACK_MAX_FRAMES];
};

static struct chain chain_at(struct reader *reader, uintptr_t pointer)
{
    const struct python_layout *layout = reader->python->layout;

    return layout->cframe_previous
               ? (struct chain){read_word(reader, pointer + layout->cframe_frame), pointer}
               : (struct chain){pointer, 0};
}

static struct chain chain_of(struct reader *reader, uintptr_t thread_state)
{
    return chain_at(reader, read_word(reader, thread_state + reader->python->layout->thread_frame));
}

static struct chain outer_chain(struct reader *reader, struct chain chain)
{
    return chain_at(reader,
                    read_word(reader, chain.cframe + reader->python->layout->cframe_previous));
}

uintptr_t python_innermost_frame(struct reader *reader, uintptr_t thread_state)
{
    return chain_of(reader, thread_state).frame;
}

/* A group ends with a frame that is marked as its entry in 3.11. Later, it ends before a frame of
 * the loop's own. Returns false if the chain breaks. */
static bool take_group(struct merge *merge, struct chain *chain, struct group *group)
{
    struct reader *const reader = merge->reader;
    const struct python_layout *layout = reader->python->layout;

    *group = (struct group){.first = chain->frame, .anchor = chain->cframe};
    for (bool is_last = false; !is_last;) {
        const uintptr_t frame = chain->frame;
        if (!frame || ++merge->followed > MAX_FRAMES)
            return false;
        chain->frame = read_word(reader, frame + layout->frame_previous);
        if (layout->minor < 12) {
            is_last = layout->minor < 11 || read_number(reader, frame + layout->frame_is_entry, 1);
        } else if (read_number(reader, frame + layout->frame_owner, 1) >= OWNER_LOOP) {
            group->anchor = frame;
            break;
        }
        group->count++;
    }
    if (!chain->cframe)
        return true;
    const uintptr_t caller = chain->frame;
    *chain = outer_chain(reader, *chain);
    return chain->frame == caller;
}

static void add(struct trace *trace, uint64_t frame)
{
    if (trace->depth == TRACE_CAPACITY)
        trace_keep_only_outer_frames(trace);
    trace->frames[trace->depth++] = frame;
}

/* With PYTHONPERFSUPPORT, each call of the loop goes through a few generated instructions that are
 * named after the Python function, which would then be there twice. */
static bool is_trampoline(const struct merge *merge, uint32_t index)
{
    const uint64_t *const frame = &merge->native[index];

    if (frame_module(*frame) != MODULE_NONE)
        return false;
    if (index > 0)
        return index - 1 == merge->last_loop || python_is_in_loop(merge->reader, frame[-1]);
    return merge->native_count > 1 && frame_module(frame[1]) == merge->reader->module &&
           merge->reader->python->layout->minor >= 12;
}

static void add_native_until(struct merge *merge, uint32_t end)
{
    for (; merge->next_native < end; merge->next_native++) {
        if (!is_trampoline(merge, merge->next_native))
            add(merge->trace, merge->native[merge->next_native]);
    }
}

/* Until it is known which frames a deep stack keeps, each is only its address. */
static void add_group(struct merge *merge, struct group group, uint32_t loop)
{
    struct reader *const reader = merge->reader;

    add_native_until(merge, loop);
    if (loop == merge->native_count && merge->last_loop != loop)
        add(merge->trace, frame_at(MODULE_GAP, 0));
    merge->last_loop = loop;
    for (uintptr_t frame = group.first; group.count-- > 0;) {
        add(merge->trace, frame_at(MODULE_MANAGED, frame / WORD_BYTES));
        frame = read_word(reader, frame + reader->python->layout->frame_previous);
    }
}

static bool frame_holds(const struct merge *merge, uint32_t index, uintptr_t address)
{
    const uint32_t module = frame_module(merge->native[index]);

    return index + 1 < merge->native_count &&
           (module == merge->reader->module || module == MODULE_GAP) &&
           merge->stack_pointers[index] <= address && address < merge->stack_pointers[index + 1];
}

/* The loop publishes its record before it has filled it in, and then runs no frame yet. */
static struct chain skip_half_built_group(struct merge *merge, struct chain chain)
{
    struct group group;

    return chain.cframe && frame_holds(merge, 0, chain.cframe) &&
                   !take_group(merge, &(struct chain){chain.frame, chain.cframe}, &group)
               ? outer_chain(merge->reader, chain)
               : chain;
}

/* Groups that lie beyond the end of a truncated native stack go after a gap. */
static bool place_by_address(struct merge *merge, struct chain chain)
{
    uint32_t loop = 0;

    chain = skip_half_built_group(merge, chain);
    for (struct group group; chain.frame;) {
        if (!take_group(merge, &chain, &group))
            return false;
        while (loop < merge->native_count && !frame_holds(merge, loop, group.anchor))
            loop++;
        if (loop == merge->native_count && merge->is_complete)
            return false;
        add_group(merge, group, loop);
    }
    return true;
}

static bool place_by_count(struct merge *merge, struct chain chain)
{
    struct group group;
    uint32_t count = 0;

    for (struct chain rest = chain; rest.frame; count++) {
        if (!take_group(merge, &rest, &group))
            return false;
    }
    struct python_calls calls = python_calls_in(merge->reader, merge->native, merge->native_count,
                                                merge->is_complete, count);
    while (chain.frame && take_group(merge, &chain, &group))
        add_group(merge, group, python_calls_next(&calls));
    return !chain.frame;
}

static bool name_frames(struct reader *reader, struct trace *trace)
{
    struct python_recent recent = {0};
    uint32_t kept = 0;

    trace->has_generated_code = false;
    for (uint32_t i = 0; i < trace->depth; i++) {
        uint64_t frame = trace->frames[i];
        trace->has_generated_code |= frame_module(frame) == MODULE_NONE;
        if (frame_module(frame) == MODULE_MANAGED) {
            trace->walked += NAME_COST;
            if (!python_name_frame(reader, &recent, frame_address(frame) * WORD_BYTES, &frame))
                return false;
            if (!frame)
                continue;
        }
        trace->frames[kept++] = frame;
    }
    trace->depth = kept;
    return true;
}

bool python_merge(struct reader *reader, uintptr_t thread_state, const uintptr_t *stack_pointers,
                  bool is_complete, struct trace *trace)
{
    const struct chain chain = chain_of(reader, thread_state);
    const bool had_generated_code = trace->has_generated_code;
    struct merge merge; /* too large to clear */

    merge.reader = reader;
    merge.trace = trace;
    merge.stack_pointers = stack_pointers;
    merge.is_complete = is_complete;
    merge.native_count = trace->depth;
    merge.next_native = merge.followed = 0;
    merge.last_loop = UINT32_MAX;
    memcpy(merge.native, trace->frames, trace->depth * sizeof *trace->frames);

    trace->depth = 0;
    const bool is_placed = reader->python->layout->minor >= 11 ? place_by_address(&merge, chain)
                                                               : place_by_count(&merge, chain);
    add_native_until(&merge, merge.native_count);
    if (trace->depth >= STACK_MAX_FRAMES)
        trace_keep_only_outer_frames(trace);
    trace->walked += WALK_COST * merge.followed;
    if (is_placed && name_frames(reader, trace))
        return true;

    trace->depth = merge.native_count;
    trace->has_generated_code = had_generated_code;
    memcpy(trace->frames, merge.native, trace->depth * sizeof *trace->frames);
    return false;
}
