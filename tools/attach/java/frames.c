#include "attach/java/frames.h"

#include "attach/java/machine.h"
#include "attach/java/unfinished_frames.h"

enum { MOST_PLACES = 1 << 17, MOST_STEPS = 4 * STACK_MAX_FRAMES, MOST_FRAME_BYTES = 1 << 20 };

bool java_walker_open(struct java_walker *walker, struct method_names *names)
{
    const struct hotspot *vm = names->metadata->vm;
    const uintptr_t queue = hotspot_word(hotspot_field(vm, "AbstractInterpreter", "_code"));

    java_walker_free(walker);
    *walker = (struct java_walker){
        .names = names,
        .at.method = hotspot_either(hotspot_field(vm, "nmethod", "_method"),
                                    hotspot_field(vm, "CompiledMethod", "_method")),
        .at.compile_id = hotspot_field(vm, "nmethod", "_compile_id"),
        .at.original_pc = hotspot_field(vm, "nmethod", "_orig_pc_offset"),
        .at.stubs = hotspot_field(vm, "nmethod", "_stub_offset"),
        .at.sp = hotspot_field(vm, "JavaFrameAnchor", "_last_Java_sp"),
        .at.fp = hotspot_field(vm, "JavaFrameAnchor", "_last_Java_fp"),
        .at.pc = hotspot_field(vm, "JavaFrameAnchor", "_last_Java_pc"),
        .at.anchor = hotspot_field(vm, "JavaCallWrapper", "_anchor"),
        .interpreter = hotspot_word(queue + hotspot_field(vm, "StubQueue", "_stub_buffer")),
        .interpreter_bytes =
            HOTSPOT_READ(uint32_t, queue + hotspot_field(vm, "StubQueue", "_buffer_limit")),
        .call_stub_return =
            hotspot_word(hotspot_field(vm, "StubRoutines", "_call_stub_return_address")),
    };
    return walker->interpreter && walker->call_stub_return &&
           !hotspot_lacks_any(&walker->at, sizeof walker->at) &&
           code_cache_open(&walker->code_cache, vm) && scopes_open(&walker->scopes, vm);
}

struct walk {
    struct java_walker *walker;
    struct trace *trace;
    struct position at;
    bool is_at_java_call;    /* and not at any instruction, or at the call of a leaf function */
    uintptr_t live_bytecode; /* the interpreter's register, or 0 */
};

enum step { STEP_FAILED, STEP_LOST_CALLERS, STEP_REACHED_FIRST_FRAME, STEPPED };

static bool is_in_interpreter(const struct java_walker *walker, uintptr_t pc)
{
    return pc - walker->interpreter < walker->interpreter_bytes;
}

static void add_frame(struct trace *trace, uint64_t frame)
{
    if (trace->depth < STACK_MAX_FRAMES)
        trace->frames[trace->depth++] = frame;
}

static int bytecode_slot(const struct java_walker *walker)
{
    return walker->names->metadata->vm->version == 8 ? JDK_8_BYTECODE_SLOT : BYTECODE_SLOT;
}

/* The frame has the bytecode pointer as of the method's last call. A native method has no code. */
static enum step step_interpreted(struct walk *walk)
{
    const struct metadata *metadata = walk->walker->names->metadata;
    const uintptr_t fp = walk->at.fp, method = slot_of(fp, METHOD_SLOT);
    const uintptr_t constant = metadata_const_method(metadata, method);
    const uintptr_t code = constant + metadata->at.to_code;
    const size_t size = HOTSPOT_READ(uint16_t, constant + metadata->at.code_size);
    const uintptr_t bytecode = walk->live_bytecode - code < size
                                   ? walk->live_bytecode
                                   : slot_of(fp, bytecode_slot(walk->walker));

    if (fp - walk->at.sp > MOST_FRAME_BYTES || (size > 0 && bytecode - code >= size))
        return STEP_FAILED;
    const uint64_t frame =
        method_names_frame(walk->walker->names, method, size > 0 ? (int32_t)(bytecode - code) : 0);
    if (!frame)
        return STEP_FAILED;
    add_frame(walk->trace, frame);
    walk->at = position_above(fp + 2 * WORD_BYTES);
    walk->at.sp = slot_of(fp, CALLER_SP_SLOT);
    walk->is_at_java_call = true;
    return STEPPED;
}

/* Code between two entries is of the later one. In a prologue, and after the last entry, nothing is
 * inlined. Returns false if a method cannot be read. */
static bool read_place(struct java_walker *walker, struct blob blob, struct compiled_place *place)
{
    struct scope found[MAX_INLINED];
    int count = 0;

    if (!blob.is_native && (int64_t)blob.offset >= blob.frame_complete) {
        const struct scopes scopes = scopes_of(&walker->scopes, blob);
        const size_t entry = scopes_first_entry_from(&scopes, blob.offset);
        count = scopes_read(&scopes, entry, found);
        place->has_entry = count > 0 && scopes_entry_is_at(&scopes, entry, blob.offset);
    }
    if (count == 0)
        found[count++] = (struct scope){blob.address + walker->at.method, -1};
    place->first_frame = (uint32_t)walker->frames.count;
    for (; place->frame_count < (uint32_t)count; place->frame_count++) {
        const struct scope scope = found[place->frame_count];
        const uint64_t frame = method_names_frame(walker->names, hotspot_word(scope.method_slot),
                                                  scope.bytecode_index);
        if (!frame) {
            walker->frames.count = place->first_frame;
            return false;
        }
        array_push(&walker->frames, frame);
    }
    return true;
}

/* One with no frames if it cannot be read. */
static struct compiled_place place_in(struct java_walker *walker, struct blob blob)
{
    struct compiled_place place = {.compile_id =
                                       HOTSPOT_READ(uint32_t, blob.address + walker->at.compile_id),
                                   .offset = (uint32_t)blob.offset};
    const uint32_t id = table_find(&walker->places, &place, offset);

    if (id != NOT_FOUND)
        return walker->places.items[id];
    if (walker->places.count == MOST_PLACES)
        java_walker_free(walker);
    if (!read_place(walker, blob, &place))
        return (struct compiled_place){0};
    table_intern(&walker->places, &place, offset);
    return place;
}

static void add_place(struct walk *walk, struct compiled_place place)
{
    for (uint32_t i = 0; i < place.frame_count; i++)
        add_frame(walk->trace, walk->walker->frames.items[place.first_frame + i]);
}

/* A call that is to return to deoptimised code returns to a handler, and the frame keeps the place.
 */
static enum step step_compiled(struct walk *walk, struct blob blob)
{
    struct java_walker *walker = walk->walker;
    struct compiled_place place = place_in(walker, blob);

    if (walk->is_at_java_call && !place.has_entry && !blob.is_native) {
        const uintptr_t slot = HOTSPOT_READ(uint32_t, blob.address + walker->at.original_pc);
        const struct blob original =
            code_cache_find(&walker->code_cache, hotspot_word(walk->at.sp + slot));
        if (original.address != blob.address || !(place = place_in(walker, original)).has_entry)
            return STEP_FAILED;
    }
    if (place.frame_count == 0)
        return STEP_FAILED;
    add_place(walk, place);
    walk->at = position_above(walk->at.sp + blob.frame_bytes);
    walk->is_at_java_call = true;
    return STEPPED;
}

uintptr_t java_anchor_sp(const struct java_walker *walker, uintptr_t anchor)
{
    return hotspot_word(anchor + walker->at.sp);
}

/* An anchor that has no address was set just before a call. */
static struct position position_of_anchor(const struct java_walker *walker, uintptr_t anchor)
{
    const uintptr_t sp = java_anchor_sp(walker, anchor), pc = hotspot_word(anchor + walker->at.pc);

    return (struct position){arch_plain_address(pc ? pc : slot_of(sp, -1)), sp,
                             hotspot_word(anchor + walker->at.fp)};
}

/* Native code has called Java, and has kept where the Java code before it left off. */
static enum step step_over_native_code(struct walk *walk)
{
    const uintptr_t wrapper = slot_of(walk->at.fp, CALL_WRAPPER_SLOT);

    if (walk->at.fp - walk->at.sp > MOST_FRAME_BYTES || wrapper - walk->at.fp > MOST_FRAME_BYTES)
        return STEP_FAILED;
    walk->at = position_of_anchor(walk->walker, wrapper + walk->walker->at.anchor);
    walk->is_at_java_call = true;
    return walk->at.sp ? STEPPED : STEP_REACHED_FIRST_FRAME;
}

/* A virtual thread that resumes gets back only its innermost frames, which return to this stub. */
static bool is_return_barrier(struct blob blob)
{
    static const char name[] = "StubRoutines (continuation";

    return hotspot_text_has(blob.name, name, strlen(name));
}

static enum step step(struct walk *walk)
{
    if (walk->at.pc == walk->walker->call_stub_return)
        return step_over_native_code(walk);
    if (is_in_interpreter(walk->walker, walk->at.pc))
        return step_interpreted(walk);
    const struct blob blob = code_cache_find(&walk->walker->code_cache, walk->at.pc);
    if (blob.frame_bytes == 0 && walk->is_at_java_call && is_return_barrier(blob)) {
        add_frame(walk->trace, method_names_mark("[virtual thread]"));
        return STEP_LOST_CALLERS;
    }
    if (blob.frame_bytes == 0)
        return STEP_FAILED;
    if (blob.is_method)
        return step_compiled(walk, blob);
    walk->at = position_above(walk->at.sp + blob.frame_bytes);
    return STEPPED;
}

/* Each step checks its frame, so a walk that comes to the thread's first is no chance. If it fails,
 * the trace is taken back to `depth`. */
static enum java_walk walk_on(struct walk walk, uint32_t depth)
{
    enum step result = STEPPED;

    for (int i = 0; result == STEPPED && walk.trace->depth < STACK_MAX_FRAMES; i++) {
        const uintptr_t sp = walk.at.sp;
        result = step(&walk);
        walk.live_bytecode = 0;
        if (result == STEPPED && (walk.at.sp < sp || i == MOST_STEPS))
            result = STEP_FAILED;
    }
    if (result == STEP_FAILED)
        walk.trace->depth = depth;
    return result == STEP_FAILED                ? JAVA_WALK_FAILED
           : result == STEP_REACHED_FIRST_FRAME ? JAVA_WALK_COMPLETE
                                                : JAVA_WALK_TRUNCATED;
}

enum java_walk java_walk_from_anchor(struct java_walker *walker, uintptr_t anchor,
                                     struct trace *trace)
{
    return walk_on((struct walk){walker, trace, position_of_anchor(walker, anchor), true, 0},
                   trace->depth);
}

/* On entry to a method, and just after its return, the frame pointer is still that of the nearest
 * interpreted caller. That is the true caller only if no compiled one lies in between. */
static bool has_own_frame(const struct java_walker *walker, struct position at)
{
    enum { MOST_WORDS = 128 };
    const uintptr_t stored = slot_of(at.fp, SP_AT_CALL_SLOT);
    const uintptr_t end = (intptr_t)stored < 0 ? at.fp + stored * WORD_BYTES : stored;

    if (at.sp > at.fp + (uintptr_t)(bytecode_slot(walker) * WORD_BYTES))
        return false;
    for (uintptr_t address = at.sp; address < end; address += WORD_BYTES) {
        if (address - at.sp > MOST_WORDS * WORD_BYTES ||
            code_cache_find(&walker->code_cache, hotspot_word(address)).is_method)
            return false;
    }
    return true;
}

/* A method's code is followed by the stubs that it calls the interpreter through. They have no
 * frame, and nor has the "method" that links a method handle. */
static struct blob innermost_blob(const struct java_walker *walker, uintptr_t pc)
{
    const struct blob blob = code_cache_find(&walker->code_cache, pc);
    const bool is_stub =
        blob.is_method && !blob.is_native &&
        pc - blob.address >= HOTSPOT_READ(uint32_t, blob.address + walker->at.stubs);

    return is_stub || blob.frame_bytes == 0
               ? (struct blob){.address = blob.address, .name = blob.name}
               : blob;
}

/* An adapter copies its return address down the stack, so a walk can add up from the wrong copy. */
static bool has_rival(struct walk walk, const struct position *others, size_t count)
{
    static struct trace scratch;
    const struct position chosen = walk.at;

    walk.trace = &scratch;
    for (size_t i = 0; i < count && !is_in_interpreter(walk.walker, chosen.pc); i++) {
        scratch.depth = 0;
        walk.at = others[i];
        if (walk.at.pc == chosen.pc && walk.at.sp != chosen.sp &&
            walk_on(walk, 0) != JAVA_WALK_FAILED)
            return true;
    }
    return false;
}

enum java_walk java_walk_from_code(struct java_walker *walker, const struct registers *registers,
                                   bool is_interrupted, struct trace *trace)
{
    const struct position at = position_of(registers);
    const struct blob blob = innermost_blob(walker, at.pc);
    const bool is_interpreted = is_in_interpreter(walker, at.pc);
    const uint32_t depth = trace->depth;
    struct walk walk = {walker, trace, at, false,
                        is_interrupted ? registers->value[BYTECODE_REGISTER] : 0};
    struct position callers[MOST_CALLERS];
    enum java_walk result = JAVA_WALK_FAILED;

    if (!blob.address)
        return result;
    if (is_interpreted && (!is_interrupted || has_own_frame(walker, at)))
        result = walk_on(walk, depth);
    if (result != JAVA_WALK_FAILED)
        return result;

    const size_t count = is_interpreted ? callers_of_interpreter(registers, callers)
                                        : callers_of_blob(blob, registers, is_interrupted, callers);
    walk.is_at_java_call = blob.is_method;
    walk.live_bytecode = 0;
    for (size_t i = 0; i < count && result == JAVA_WALK_FAILED; i++) {
        if (blob.is_method)
            add_place(&walk, place_in(walker, blob));
        else if (is_interrupted)
            add_frame(trace, method_names_mark("[JVM call or stub]"));
        walk.at = callers[i];
        result = walk_on(walk, depth);
        if (result != JAVA_WALK_FAILED && !blob.is_method &&
            has_rival(walk, callers + i + 1, count - i - 1)) {
            trace->depth = depth;
            return JAVA_WALK_FAILED;
        }
    }
    return result;
}

void java_walker_free(struct java_walker *walker)
{
    table_free(&walker->places);
    array_free(&walker->frames);
}
