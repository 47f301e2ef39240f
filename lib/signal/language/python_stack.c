#include "signal/language/python_stack.h"

#include "signal/language/python_calls.h"
#include "signal/language/python_methods.h"
#include "signal/language/python_threads.h"

enum {
    MAX_FRAMES = 1 << 20,
    MAX_CHAINS = 8,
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
    uint32_t chain_count;
    struct chain chains[MAX_CHAINS]; /* one for each interpreter that the thread is in */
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

/* The JIT's code stands in for the loop, which calls it through a shim. That is generated too until
 * 3.15. */
static bool is_jit_code(const struct merge *merge, uint32_t index, uint32_t loop)
{
    const unsigned minor = merge->reader->python->layout->minor;
    const uint64_t *const frame = &merge->native[index];

    if (minor < 13 || loop == merge->native_count || frame_module(*frame) != MODULE_NONE)
        return false;
    return index + 1 == loop ||
           (index + 2 == loop &&
            frame_module(frame[1]) == (minor < 15 ? MODULE_NONE : merge->reader->module));
}

static void add_native_until(struct merge *merge, uint32_t end)
{
    for (; merge->next_native < end; merge->next_native++) {
        if (!is_trampoline(merge, merge->next_native) &&
            !is_jit_code(merge, merge->next_native, end))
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

static uintptr_t next_anchor(struct merge *merge, struct chain chain)
{
    struct group group;

    if (!chain.frame)
        return UINTPTR_MAX;
    take_group(merge, &chain, &group);
    return group.anchor;
}

/* A state need not have been made by the thread that runs it, so its frames are the better sign. */
static bool runs_here(struct merge *merge, uintptr_t state, uintptr_t own_state)
{
    struct reader *const reader = merge->reader;
    const struct python_layout *layout = reader->python->layout;

    if (layout->minor < 11)
        return own_state && python_innermost_frame(reader, state) &&
               read_word(reader, state + layout->thread_id) ==
                   read_word(reader, own_state + layout->thread_id);
    return merge->native_count > 0 &&
           range_holds((struct address_range){merge->stack_pointers[0],
                                              merge->stack_pointers[merge->native_count - 1]},
                       next_anchor(merge, chain_of(reader, state)));
}

/* Newer interpreters come first, and the thread's own state last. */
static void find_chains(struct merge *merge, uintptr_t own_state)
{
    struct reader *const reader = merge->reader;
    struct python_states states = {0};
    const bool has_others = python_has_subinterpreters(reader);

    merge->chain_count = 0;
    for (uintptr_t state; has_others && merge->chain_count < MAX_CHAINS - 1 &&
                          (state = python_next_state(reader, &states));) {
        if (state != own_state && runs_here(merge, state, own_state))
            merge->chains[merge->chain_count++] = chain_of(reader, state);
    }
    /* Another thread's state may only have been taken for ours by its maker's id. */
    if (own_state && (!has_others || !merge->is_complete || runs_here(merge, own_state, own_state)))
        merge->chains[merge->chain_count++] = chain_of(reader, own_state);
}

/* The one whose next group is innermost, or NULL when all have ended. */
static struct chain *next_chain(struct merge *merge)
{
    struct chain *best = NULL;

    for (struct chain *it = merge->chains; it < merge->chains + merge->chain_count; it++) {
        if (it->frame && (!best || next_anchor(merge, *it) < next_anchor(merge, *best)))
            best = it;
    }
    return best;
}

/* Groups that lie beyond the end of a truncated native stack go after a gap. */
static bool place_by_address(struct merge *merge)
{
    uint32_t loop = 0;
    struct group group;

    for (uint32_t i = 0; i < merge->chain_count; i++)
        merge->chains[i] = skip_half_built_group(merge, merge->chains[i]);
    for (struct chain *chain; (chain = next_chain(merge));) {
        if (!take_group(merge, chain, &group))
            return false;
        if (group.count == 0 && !chain->frame) /* since 3.15, a chain ends with such a sentinel */
            continue;
        while (loop < merge->native_count && !frame_holds(merge, loop, group.anchor))
            loop++;
        if (loop == merge->native_count && merge->is_complete)
            return false;
        add_group(merge, group, loop);
    }
    return true;
}

static bool place_by_count(struct merge *merge)
{
    struct chain *const end = merge->chains + merge->chain_count;
    struct group group;
    uint32_t count = 0;

    for (const struct chain *chain = merge->chains; chain < end; chain++) {
        for (struct chain rest = *chain; rest.frame; count++) {
            if (!take_group(merge, &rest, &group))
                return false;
        }
    }
    struct python_calls calls = python_calls_in(merge->reader, merge->native, merge->native_count,
                                                merge->is_complete, count);
    for (struct chain *chain = merge->chains; chain < end; chain++) {
        while (chain->frame) {
            if (!take_group(merge, chain, &group))
                return false;
            add_group(merge, group, python_calls_next(&calls));
        }
    }
    return true;
}

/* A greenlet runs on the thread's stack, below words that others have since overwritten. So the
 * native frames are true only as far as the extension's own, which started it. Returns the index of
 * the first such from `start` on, or native_count. */
static uint32_t greenlet_base(const struct merge *merge, uint32_t start)
{
    const uint32_t greenlet = merge->reader->python->greenlet;

    for (uint32_t i = start; greenlet && i < merge->native_count; i++) {
        if (frame_module(merge->native[i]) == greenlet)
            return i;
    }
    return merge->native_count;
}

/* What lies outside the outermost Python frame. */
static void add_outer_frames(struct merge *merge)
{
    const uint32_t base = greenlet_base(merge, merge->next_native);

    add_native_until(merge, base);
    if (base == merge->native_count)
        return;
    if (merge->last_loop == UINT32_MAX) /* as during a switch, which is the extension's own work */
        add(merge->trace, merge->native[base]);
    add(merge->trace, frame_at(MODULE_GAP, MARK_COROUTINE));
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

    find_chains(&merge, thread_state);
    if (merge.chain_count == 0 && greenlet_base(&merge, 0) == merge.native_count)
        return true;

    trace->depth = 0;
    const bool is_placed =
        reader->python->layout->minor >= 11 ? place_by_address(&merge) : place_by_count(&merge);
    add_outer_frames(&merge);
    if (trace->depth >= STACK_MAX_FRAMES)
        trace_keep_only_outer_frames(trace);
    trace->walked += WALK_COST * merge.followed;
    if (is_placed && name_frames(reader, trace))
        return true;

    const uint32_t base = greenlet_base(&merge, 0);
    trace->depth = base + (base < merge.native_count);
    trace->has_generated_code = had_generated_code;
    memcpy(trace->frames, merge.native, trace->depth * sizeof *trace->frames);
    return false;
}
