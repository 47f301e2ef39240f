#include "signal/unwind/walker.h"

#include "signal/unwind/frame_search.h"
#include "signal/unwind/guess.h"
#include "signal/unwind/rule_cache.h"

enum {
    MAX_WALKED = 1 << 20,
    MAX_SIGNAL_FRAMES = 64,
    MAX_ENTRY_BYTES = 64, /* of stack used by the loader's entry code */
    REMEMBERED_MODULES = 6,
};

/* Where the main thread's stack pointer started. */
extern void *__libc_stack_end;

enum step { STEPPED, REACHED_FIRST_FRAME, STUCK };

struct walk {
    struct registers registers;
    struct address_range stack;
    struct memory memory;
    bool interrupted; /* the PC is an instruction to come, not a return address */
    bool pinned;
    bool is_other_thread;
    bool stops_at_generated_code;
    uint64_t *stack_pointers; /* or NULL */
    unsigned signal_frames;
    unsigned module_count;
    struct module modules[REMEMBERED_MODULES];
};

static bool is_known(const struct walk *walk, unsigned number)
{
    return walk->registers.known & 1u << number;
}

static uintptr_t stack_pointer(const struct walk *walk)
{
    return walk->registers.value[REGISTER_SP];
}

static bool is_code_address(uint64_t word)
{
    return word - PAGE_BYTES < frame_address(UINT64_MAX) - PAGE_BYTES;
}

static void enter_stack(struct walk *walk)
{
    const uintptr_t lowest = stack_pointer(walk) - RED_ZONE_BYTES;

    walk->interrupted = true;
    walk->memory.safe = range_holds(walk->stack, lowest)
                            ? (struct address_range){lowest, walk->stack.high}
                            : (struct address_range){0, 0};
    if (!walk->memory.safe.high)
        memory_enter_stack(&walk->memory, stack_pointer(walk));
}

/* A frame's saved values lie above it and on the same stack. Anything else is a wrong turn. */
static inline bool read_stack(struct walk *walk, uintptr_t address, uint64_t *word)
{
    const bool plausible = walk->memory.safe.high
                               ? range_holds(walk->memory.safe, address)
                               : address - (stack_pointer(walk) - RED_ZONE_BYTES) < MAX_FRAME_BYTES;

    return plausible && memory_read(&walk->memory, address, word);
}

static const struct module *module_at(struct walk *walk, uintptr_t address)
{
    for (unsigned i = 0; i < walk->module_count && i < REMEMBERED_MODULES; i++) {
        if (module_holds(&walk->modules[i], address))
            return &walk->modules[i];
    }
    struct module found;
    if (!modules_find(address, &found))
        return NULL;
    struct module *module = &walk->modules[walk->module_count++ % REMEMBERED_MODULES];
    *module = found;
    return module;
}

/* Returns the register's bit if the caller's value is known. */
static inline uint32_t restore(struct walk *walk, unsigned number, unsigned place, int slot,
                               uintptr_t cfa)
{
    uint64_t *const values = walk->registers.value;

    if (place == SAVED_UNCHANGED)
        return walk->registers.known & 1u << number;
    if (place == SAVED_NOWHERE || (place == SAVED_BY_FP && !is_known(walk, REGISTER_FP)))
        return 0;
    const uintptr_t base = place == SAVED_BY_CFA ? cfa : values[REGISTER_FP];
    return read_stack(walk, base + (uintptr_t)(slot * WORD_BYTES), &values[number]) ? 1u << number
                                                                                    : 0;
}

static inline enum step follow_call(struct walk *walk, struct rule rule)
{
    uint64_t *const values = walk->registers.value;
    uint64_t cfa = values[rule.base] + (uint64_t)rule.offset, pc = values[rule.return_register];

    if (!is_known(walk, rule.base) || (rule.indirect && !read_stack(walk, cfa, &cfa)))
        return STUCK;
    cfa += rule.plus_word ? WORD_BYTES : 0;
    if (rule.return_in_register
            ? !walk->interrupted || !is_known(walk, rule.return_register)
            : cfa <= stack_pointer(walk) || !read_stack(walk, cfa - WORD_BYTES, &pc))
        return STUCK;
    if (!is_code_address(pc))
        return STUCK;

    uint32_t known = 1u << REGISTER_SP | 1u << REGISTER_PC;
    known |= restore(walk, REGISTER_SPARE, rule.spare_place, rule.spare_slot, cfa);
    known |= restore(walk, REGISTER_FP, rule.fp_place, rule.fp_slot, cfa);
    walk->registers.known = known;
    values[REGISTER_SP] = cfa;
    values[REGISTER_PC] = pc;
    walk->interrupted = false;
    return STEPPED;
}

static enum step follow_signal_frame(struct walk *walk)
{
    struct registers saved = {.known = (1u << REGISTER_COUNT) - 1};

    if (++walk->signal_frames > MAX_SIGNAL_FRAMES)
        return STUCK;
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        if (!read_stack(walk, stack_pointer(walk) + arch_context_offset(number),
                        &saved.value[number]))
            return STUCK;
    }
    walk->registers = saved;
    enter_stack(walk);
    return STEPPED;
}

static enum step step(struct walk *walk, const struct module *module, uint64_t frame)
{
    struct rule rule = {.kind = RULE_NONE};

    if (module && !rule_cache_get(module, frame, &rule))
        return STUCK;
    if (rule.kind == RULE_FIRST_FRAME)
        return REACHED_FIRST_FRAME;
    if (rule.kind == RULE_SIGNAL_FRAME)
        return follow_signal_frame(walk);
    if (rule.kind == RULE_NONE) {
        /* The loader's entry code, which runs the libraries' constructors, has no unwind data. */
        if (module && (uintptr_t)__libc_stack_end - stack_pointer(walk) <= MAX_ENTRY_BYTES)
            return REACHED_FIRST_FRAME;
        if (!walk->is_other_thread && !walk->pinned && !(walk->pinned = modules_pin()))
            return STUCK;
        rule = guess_rule(&walk->memory, &walk->registers, walk->interrupted);
    }
    if (walk->is_other_thread && module && rule.base == REGISTER_FP &&
        !is_known(walk, REGISTER_FP)) {
        walk->registers.value[REGISTER_FP] = frame_search(
            &walk->memory, module, module->bias + frame_address(frame), stack_pointer(walk));
        walk->registers.known |= walk->registers.value[REGISTER_FP] ? 1u << REGISTER_FP : 0;
    }
    return follow_call(walk, rule);
}

static void keep_only_outer_frames(const struct walk *walk, struct trace *trace)
{
    if (walk->stack_pointers)
        trace_move_outer_words(walk->stack_pointers, trace->depth);
    trace_keep_only_outer_frames(trace);
}

/* Nearly all frames are plain ones, on the thread's own stack and in the same module as the last.
 * This takes a run of them with the registers in registers, and leaves anything else to step(). */
static READS_ANYTHING void run_through_plain_frames(struct walk *walk, const struct module *module,
                                                    struct trace *trace)
{
    const uint32_t needed = 1u << REGISTER_FP | 1u << REGISTER_SPARE;
    const uintptr_t high = walk->memory.safe.high, start = module->start,
                    size = module->end - start;
    const uint64_t to_frame = frame_at(module->id, 0) - module->bias - 1;
    uint64_t *const values = walk->registers.value;
    uint64_t sp = values[REGISTER_SP], pc = values[REGISTER_PC], fp = values[REGISTER_FP];
    uint64_t spare = values[REGISTER_SPARE];
    uint32_t depth = trace->depth;
    struct rule rule;

    _Static_assert(RULE_PLAIN_SLOTS * WORD_BYTES <= RED_ZONE_BYTES, "one check covers the slots");
    if (walk->interrupted || (walk->registers.known & needed) != needed ||
        !range_holds(walk->memory.safe, sp - RED_ZONE_BYTES))
        return;
    while (pc - 1 - start < size && depth < TRACE_CAPACITY &&
           rule_cache_find(pc + to_frame, &rule) && rule.is_plain) {
        const uint64_t cfa = (rule.base == REGISTER_SP ? sp : fp) + (uint64_t)rule.offset;
        const uint64_t *const slots = (const uint64_t *)cfa;
        if (cfa <= sp || cfa > high || cfa % WORD_BYTES != 0 || !is_code_address(slots[-1]))
            break;
        if (walk->stack_pointers)
            walk->stack_pointers[depth] = sp;
        trace->frames[depth++] = pc + to_frame;
        sp = cfa;
        pc = slots[-1];
        if (rule.fp_place == SAVED_BY_CFA)
            fp = slots[rule.fp_slot];
        if (rule.spare_place == SAVED_BY_CFA)
            spare = slots[rule.spare_slot];
    }
    values[REGISTER_SP] = sp;
    values[REGISTER_PC] = pc;
    values[REGISTER_FP] = fp;
    values[REGISTER_SPARE] = spare;
    trace->walked += depth - trace->depth;
    trace->depth = depth;
}

static uintptr_t in_library;

void unwind_pass_over(uintptr_t address)
{
    in_library = address;
}

static bool walk_to_end(struct walk *walk, struct trace *trace)
{
    enum step result = STEPPED;
    bool began_in_library = false;

    enter_stack(walk);
    trace->depth = 0;
    trace->has_generated_code = false;
    for (trace->walked = 0; result == STEPPED && trace->walked < MAX_WALKED; trace->walked++) {
        const uintptr_t address = walk->registers.value[REGISTER_PC] - !walk->interrupted;
        const struct module *module = module_at(walk, address);
        const uint64_t frame =
            module ? frame_at(module->id, address - module->bias) : frame_at(MODULE_NONE, address);

        if (!module) {
            trace->has_generated_code = true;
            if (walk->stops_at_generated_code)
                break;
        }
        if (trace->depth == TRACE_CAPACITY)
            keep_only_outer_frames(walk, trace);
        if (walk->stack_pointers)
            walk->stack_pointers[trace->depth] = stack_pointer(walk);
        const bool is_library = module && module_holds(module, in_library);
        began_in_library |= is_library && trace->depth == 0;
        if (!is_library || began_in_library)
            trace->frames[trace->depth++] = frame;
        result = step(walk, module, frame);
        if (result == STEPPED && module && !is_library)
            run_through_plain_frames(walk, module, trace);
    }
    if (trace->depth >= STACK_MAX_FRAMES)
        keep_only_outer_frames(walk, trace);
    if (walk->pinned)
        modules_unpin();
    return result == REACHED_FIRST_FRAME;
}

bool unwind(const struct registers *registers, struct address_range stack, struct trace *trace)
{
    struct walk walk = {.registers = *registers, .stack = stack, .memory.file = -1};

    return walk_to_end(&walk, trace);
}

bool unwind_native(struct registers *registers, struct address_range stack, struct trace *trace)
{
    struct walk walk = {.registers = *registers,
                        .stack = stack,
                        .memory.file = -1,
                        .stops_at_generated_code = true};
    const bool is_whole = walk_to_end(&walk, trace);

    *registers = walk.registers;
    return is_whole;
}

bool unwind_blocked(const struct registers *registers, struct address_range stack, int memory_file,
                    struct trace *trace)
{
    struct walk walk = {.registers = *registers,
                        .stack = stack,
                        .memory.file = memory_file,
                        .is_other_thread = true};

    return walk_to_end(&walk, trace);
}

bool unwind_placing(const struct registers *registers, const struct thread *thread, int memory_file,
                    struct trace *trace, uint64_t stack_pointers[TRACE_CAPACITY])
{
    struct walk walk = {.registers = *registers,
                        .stack = thread->stack,
                        .memory.file = memory_file,
                        .is_other_thread = thread != current_thread,
                        .stack_pointers = stack_pointers};

    return walk_to_end(&walk, trace);
}
