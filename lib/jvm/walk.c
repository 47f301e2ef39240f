#include "jvm/walk.h"

#include "jvm/methods.h"
#include "jvm/stubs.h"
#include "jvm/threads.h"
#include "jvm/vm_structs.h"

/* HotSpot has no header for this; it is from its forte.cpp. */
struct call_trace {
    JNIEnv *thread;
    jint frame_count; /* or why there are none */
    struct call_frame *frames;
};

enum { NOT_WALKABLE_OUTSIDE_JAVA = -4, UNKNOWN_IN_JAVA = -5, NOT_WALKABLE_IN_JAVA = -6 };

static void (*get_call_trace)(struct call_trace *trace, jint capacity, void *context);
static uintptr_t code_low, code_high;

bool walk_init(void)
{
    get_call_trace = vm_symbol("AsyncGetCallTrace");
    return get_call_trace != NULL;
}

void walk_find_code_cache(void)
{
    uintptr_t low = vm_field("CodeCache", "_low_bound"),
              high = vm_field("CodeCache", "_high_bound");

    stubs_init();
    if (vm_major_version() == 8) {
        const uintptr_t space =
            *(const uintptr_t *)vm_field("CodeCache", "_heap") + vm_field("CodeHeap", "_memory");
        low = space + vm_field("VirtualSpace", "_low_boundary");
        high = space + vm_field("VirtualSpace", "_high_boundary");
    }
    if ((low | high) != VM_LACKS) {
        code_low = *(const uintptr_t *)low;
        code_high = *(const uintptr_t *)high;
    }
}

struct position {
    uintptr_t pc, sp, fp;
    uintptr_t link; /* or 0 */
};

static bool ask_from(struct call_trace *trace, int capacity, struct position position)
{
    ucontext_t context = {0};

    *arch_register(&context, REGISTER_PC) = position.pc;
    *arch_register(&context, REGISTER_SP) = position.sp;
    *arch_register(&context, REGISTER_FP) = position.fp;
    get_call_trace(trace, capacity, &context);
    return trace->frame_count > 0;
}

/* A thread counts as in Java during a call that cannot block, such as to release a monitor. */
static bool is_refused_frame(jint error)
{
    return error == NOT_WALKABLE_OUTSIDE_JAVA || error == UNKNOWN_IN_JAVA ||
           error == NOT_WALKABLE_IN_JAVA;
}

/* For a thread in native code, whose call returns to `at`. */
static bool ask_from_call(struct call_trace *trace, int capacity, struct position at)
{
    const struct blob blob = stubs_find_blob(at.pc);

    if (!ask_from(trace, capacity, at) &&
        !(is_refused_frame(trace->frame_count) && stubs_vouch_for_frame(blob) &&
          ask_from(trace, capacity, at)))
        return false;
    if (!blob.is_method && blob.frame_bytes > 0) {
        const uintptr_t caller = ((const uintptr_t *)(at.sp + blob.frame_bytes))[-1];
        trace->frame_count = stubs_correct_caller(stubs_find_blob(arch_plain_address(caller)),
                                                  trace->frames, trace->frame_count, capacity);
    }
    return true;
}

static bool is_return_into_java(uintptr_t address)
{
    return address > code_low && address < code_high && arch_follows_call(address);
}

/* The JVM cannot start from a stub, or from a frame that is half built. Their caller is one return
 * address away: where the call left it, behind a pushed frame pointer, or where that points. */
static bool ask_from_caller(struct call_trace *trace, int capacity, struct position at)
{
    /* Further up, the frame pointer is some outer method's, and would skip those in between. */
    enum { MAX_STUB_FRAME_BYTES = 256 };
    const uintptr_t *top = (const uintptr_t *)at.sp, *frame = (const uintptr_t *)at.fp;

    const uintptr_t link = HAS_LINK_REGISTER ? at.link : top[0];
    if (is_return_into_java(link) &&
        ask_from(trace, capacity,
                 (struct position){link, (uintptr_t)&top[!HAS_LINK_REGISTER], at.fp, 0}))
        return true;
    if (top[0] == at.fp && is_return_into_java(top[1]) &&
        ask_from(trace, capacity, (struct position){top[1], (uintptr_t)&top[2], at.fp, 0}))
        return true;
    /* The interpreter returns into code that no call precedes. */
    return at.fp - at.sp < MAX_STUB_FRAME_BYTES && frame[1] > code_low && frame[1] < code_high &&
           ask_from(trace, capacity,
                    (struct position){frame[1], (uintptr_t)&frame[2], frame[0], 0});
}

/* A virtual thread that resumes gets back only its innermost frames. The others stay on the heap
 * until it returns to them, and the JVM's walk goes straight on to its carrier's. Returns how many
 * frames come before such a break. */
static int count_unbroken(const struct call_trace *trace)
{
    for (int i = 1; i < trace->frame_count; i++) {
        if (trace->frames[i].method == java_landmark(ENTERS_CONTINUATION) &&
            trace->frames[i].method &&
            trace->frames[i - 1].method != java_landmark(BEGINS_CONTINUATION))
            return i;
    }
    return trace->frame_count;
}

enum { FAILED = -1 };

/* Gives the calling thread's Java frames, innermost first: their number, or FAILED. `from` is its
 * innermost frame of generated code, if that is known. */
static int walk_java_frames(const ucontext_t *context, const struct registers *from,
                            uint64_t *frames, int capacity, bool *is_truncated)
{
    struct call_frame found[STACK_MAX_FRAMES];
    struct call_trace trace = {.thread = threads_environment(), .frames = found};
    int count = 0;
    const bool is_in_call =
        from && from->value[REGISTER_PC] != *arch_register(context, REGISTER_PC);

    /* Left to itself, the JVM would cross native frames by their frame pointers, if any. */
    const uint64_t *values = from ? from->value : NULL;
    const struct position at =
        values ? (struct position){values[REGISTER_PC], values[REGISTER_SP], values[REGISTER_FP],
                                   from->known & REGISTER_BIT(REGISTER_LINK) ? values[REGISTER_LINK]
                                                                             : 0}
               : (struct position){*arch_register(context, REGISTER_PC),
                                   *arch_register(context, REGISTER_SP),
                                   *arch_register(context, REGISTER_FP), 0};

    if (!(is_in_call ? ask_from_call : ask_from)(&trace, capacity, at)) {
        if (trace.frame_count == 0)
            return 0;
        if (!from || capacity < 2 ||
            (trace.frame_count != UNKNOWN_IN_JAVA && trace.frame_count != NOT_WALKABLE_IN_JAVA) ||
            !ask_from_caller(&trace, capacity - 1, at))
            return FAILED;
        frames[count++] = java_frame_named("[JVM call or stub]");
    }
    for (int i = 0; i < trace.frame_count; i++)
        frames[count + i] = java_frame(found[i].method, found[i].bytecode_index);
    const int unbroken = count_unbroken(&trace);
    count += unbroken;
    *is_truncated = unbroken < trace.frame_count;
    if (*is_truncated)
        frames[count++] = java_frame_named("[virtual thread]");
    return count;
}

static void add_own_frames(struct unwound *stack)
{
    struct trace *const trace = stack->trace;
    const struct registers *const from = trace->has_generated_code ? &stack->registers : NULL;
    bool is_truncated = false;

    trace->has_generated_code = false;
    stack->flags = SAMPLE_TRUNCATED | SAMPLE_UNWALKED;
    const int count = walk_java_frames(stack->context, from, trace->frames + trace->depth,
                                       STACK_MAX_FRAMES - (int)trace->depth, &is_truncated);
    if (count == FAILED)
        return;
    trace->depth += (uint32_t)count;
    trace->walked += 8 * (uint32_t)count; /* each costs about as much as that many of ours */
    stack->flags =
        is_truncated || count == 0 || trace->depth == STACK_MAX_FRAMES ? SAMPLE_TRUNCATED : 0;
}

/* Generated code has no frame pointers here, so the walk is trusted only until it gets there. */
static void keep_frames_before_java(struct unwound *stack)
{
    struct trace *const trace = stack->trace;
    uint32_t native = 0;

    while (native < trace->depth && frame_module(trace->frames[native]) != MODULE_NONE)
        native++;
    stack->unknown = stack->stack_pointers[native < trace->depth ? native : native - 1];
    stack->flags = SAMPLE_TRUNCATED | SAMPLE_UNWALKED;
    trace->depth = native;
    trace->has_generated_code = false;
}

bool walk_add_frames(struct reader *reader, struct unwound *stack)
{
    const struct trace *const trace = stack->trace;
    const bool is_complete = !(stack->flags & SAMPLE_TRUNCATED);

    (void)reader;
    if (stack->context) {
        if (!threads_environment())
            return false;
        if (!is_complete && trace->depth < STACK_MAX_FRAMES)
            add_own_frames(stack);
    } else if (is_complete && !trace->has_generated_code) {
        return false;
    } else if (trace->depth > 0) {
        keep_frames_before_java(stack);
    }
    return true;
}
