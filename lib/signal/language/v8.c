#include "signal/language/v8.h"

#include "signal/base/intern.h"
#include "signal/base/text.h"
#include "signal/state/methods.h"
#include "signal/unwind/modules/exports.h"

/* From the frame pointer. A frame that is not a function's has its type in place of a context. */
enum { CONTEXT = -8, FUNCTION = -16, ARGUMENT_COUNT = -24, BYTECODE = -32 };

/* Where this thread's heap has a copy of the built-in functions, once that is known. */
THREAD_PART(_Atomic uintptr_t, builtins_copy);

#define SHARED "class_SharedFunctionInfo__"

/* A constant's name ends with its type, which changes between versions. */
static const struct {
    const char *name;
    size_t member;
} constants[] = {
    {"FirstNonstringType", offsetof(struct v8, first_non_string)},
    {"type_JSFunction__JS_FUNCTION_TYPE", offsetof(struct v8, function_type)},
    {"type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE", offsetof(struct v8, shared_type)},
    {"type_ScopeInfo__SCOPE_INFO_TYPE", offsetof(struct v8, scope_type)},
    {"type_Script__SCRIPT_TYPE", offsetof(struct v8, script_type)},
    {"class_JSFunction__shared__SharedFunctionInfo", offsetof(struct v8, function_shared)},
    {SHARED "name_or_scope_info__Object", offsetof(struct v8, shared_scope)},
    {SHARED "name_or_scope_info__Tagged_Object_", offsetof(struct v8, shared_scope)},
    {SHARED "name_or_scope_info__Tagged_NameOrScopeInfoT_", offsetof(struct v8, shared_scope)},
    {SHARED "script_or_debug_info__HeapObject", offsetof(struct v8, shared_script)},
    {SHARED "script__Tagged_HeapObject_", offsetof(struct v8, shared_script)},
    {"class_Script__name__Object", offsetof(struct v8, script_name)},
    {"class_Script__line_ends__Object", offsetof(struct v8, script_line_ends)},
    {"scopeinfo_idx_first_vars", offsetof(struct v8, scope_first_variable)},
};

/* Or 0. */
static uint32_t constant(struct reader *reader, const struct module *module, const char *name)
{
    char room[96];
    struct sink symbol = TEXT_IN(room);

    text_add(&symbol, "v8dbg_");
    text_add(&symbol, name);
    const uintptr_t address = module_export(module, text_finish(&symbol)).low;
    return address ? (uint32_t)read_number(reader, reader->bias + address, 4) : 0;
}

static bool recognize(struct reader *reader, const struct module *module)
{
    const size_t count = sizeof constants / sizeof *constants;
    struct v8 *const v8 = reader->state;

    if (constant(reader, module, "TaggedSize") != WORD_BYTES) /* Electron's pointers are shorter */
        return false;
    *v8 = (struct v8){.regexp_frame = constant(reader, module, "frametype_IrregexpFrame")};
    for (size_t i = 0; i < count; i++)
        *(uint32_t *)((char *)v8 + constants[i].member) |=
            constant(reader, module, constants[i].name);
    for (size_t i = 0; i < count; i++) {
        if (*(const uint32_t *)((char *)v8 + constants[i].member) == 0)
            return false;
    }
    v8->locate_builtins = module_export(module, "_ZN2v87Isolate20GetEmbeddedCodeRangeEPPKvPm").low;
    return true;
}

/* Empty until the first heap is made. The method only reads globals, so it needs no isolate. */
static struct address_range builtins_of(const struct reader *reader)
{
    typedef void locate(void *isolate, uintptr_t *start, size_t *size);
    uintptr_t start = 0;
    size_t size = 0;

    if (reader->v8->locate_builtins)
        ((locate *)(reader->bias + reader->v8->locate_builtins))(NULL, &start, &size);
    return (struct address_range){start, start + size};
}

/* Looks back from generated code for a page that starts as the built-in functions do. */
static uintptr_t find_copy(struct reader *reader, const struct thread *thread,
                           struct address_range builtins, uintptr_t pc)
{
    enum { COMPARED_BYTES = 64 };
    const uint64_t place[] = {(uint64_t)thread->tid, pc / PAGE_BYTES};
    const uint64_t was_searched = intern_hash(0, (struct bytes){place, sizeof place});

    if (methods_cache_get(was_searched))
        return 0;
    methods_cache_put(was_searched, true);
    const uint64_t wanted = read_hash(reader, 0, builtins.low, COMPARED_BYTES);
    for (uintptr_t back = pc % PAGE_BYTES; back < builtins.high - builtins.low;
         back += PAGE_BYTES) {
        if (read_hash(reader, 0, pc - back, COMPARED_BYTES) == wanted)
            return pc - back;
    }
    return 0;
}

/* Where a large heap's generated code lies far from the built-in functions, V8 calls a nearer copy
 * of them. Only the originals have symbols. */
static uint64_t original_of(struct reader *reader, const struct thread *thread, uint64_t frame)
{
    if (frame_module(frame) != MODULE_NONE)
        return frame;
    const struct address_range builtins = builtins_of(reader);
    if (builtins.low && !*builtins_copy(thread))
        *builtins_copy(thread) = find_copy(reader, thread, builtins, frame_address(frame));
    const uintptr_t original = frame_address(frame) - *builtins_copy(thread) + builtins.low;
    return range_holds(builtins, original) ? frame_at(reader->module, original - reader->bias)
                                           : frame;
}

/* A function that has no frame yet is still in a register, with its context in another. */
static uintptr_t function_being_entered(struct reader *reader, const struct unwound *stack)
{
    const uint64_t *const values = stack->registers.value;
    const uintptr_t function = values[V8_FUNCTION_REGISTER];

    return v8_field(reader, function, reader->v8->function_shared + WORD_BYTES) ==
                   values[V8_CONTEXT_REGISTER]
               ? function
               : 0;
}

/* The frame's slots are then still intact. */
static bool has_just_left_frame(struct reader *reader, uintptr_t pc)
{
    enum { LONGEST_EPILOGUE = 32 };
    uint32_t last_four = 0;

    for (uintptr_t at = pc - LONGEST_EPILOGUE; at <= pc && last_four != V8_LEAVES_FRAME; at++)
        last_four = last_four >> 8 | (uint32_t)read_number(reader, at, 1) << 24;
    return last_four == V8_LEAVES_FRAME;
}

/* The MODULE_MANAGED frame that a native one stands for, or 0. Among V8's own code, only the
 * interpreter's entry has a function's frame, and that holds its bytecode too. */
static uint64_t frame_at_index(struct reader *reader, const struct unwound *stack, uint32_t index)
{
    const uint64_t native = stack->trace->frames[index];
    const bool is_generated = frame_module(native) == MODULE_NONE;
    const uintptr_t fp = stack->stack_pointers[index + 1] - 2 * WORD_BYTES;

    if (stack->stack_pointers[index] > fp + (uintptr_t)(is_generated ? ARGUMENT_COUNT : BYTECODE)) {
        if (!is_generated || index > 0 || !stack->context ||
            original_of(reader, stack->thread, native) != native)
            return 0;
        if (!has_just_left_frame(reader, frame_address(native)))
            return v8_frame_of(reader, function_being_entered(reader, stack));
    }
    const uintptr_t context = read_word(reader, fp + (uintptr_t)CONTEXT);
    if (is_generated && context && context == 2 * (uintptr_t)reader->v8->regexp_frame)
        return methods_frame(&(struct method_record){.name = bytes_of_text("[regular expression]"),
                                                     .language = LANGUAGE_JAVASCRIPT},
                             0);
    if (!v8_is_object(context) || read_word(reader, fp + (uintptr_t)ARGUMENT_COUNT) > UINT32_MAX ||
        (!is_generated && !v8_is_object(read_word(reader, fp + (uintptr_t)BYTECODE))))
        return 0;
    return v8_frame_of(reader, read_word(reader, fp + (uintptr_t)FUNCTION));
}

static bool add_frames(struct reader *reader, struct unwound *stack)
{
    enum { NAME_COST = 32 }; /* in native frames */
    struct trace *const trace = stack->trace;

    trace->has_generated_code = false;
    for (uint32_t i = 0; i < trace->depth; i++) {
        uint64_t *const frame = &trace->frames[i];
        const uint32_t module = frame_module(*frame);
        const uint64_t function =
            (module == MODULE_NONE || module == reader->module) && i + 1 < trace->depth
                ? frame_at_index(reader, stack, i)
                : 0;
        *frame = function ? function : original_of(reader, stack->thread, *frame);
        trace->walked += function ? NAME_COST : 0;
        trace->has_generated_code |= frame_module(*frame) == MODULE_NONE;
    }
    return false;
}

const struct runtime v8_runtime = {.recognize = recognize, .add_frames = add_frames};
