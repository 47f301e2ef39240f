#include "signal/unwind/walker.h"

#include "signal/unwind/rules/rule_cache.h"
#include "signal/unwind/rules/rule_lookup.h"
#include "signal/unwind/walking/step.h"

enum {
    MAX_WALKED = 1 << 20,
    MAX_FULL_STEPS = 256,
    FULL_STEP_COST = 100, /* in plain frames */
    REMEMBERED_MODULES = 6,
};

struct modules_met {
    unsigned count;
    struct module modules[REMEMBERED_MODULES];
};

static const struct module *module_at(struct target *target, struct modules_met *met,
                                      uintptr_t address)
{
    for (unsigned i = 0; i < met->count && i < REMEMBERED_MODULES; i++) {
        if (module_holds(&met->modules[i], address))
            return &met->modules[i];
    }
    struct module found;
    if (!target_find_module(target, address, &found))
        return NULL;
    struct module *module = &met->modules[met->count++ % REMEMBERED_MODULES];
    *module = found;
    return module;
}

static void keep_only_outer_frames(const struct walk *walk, struct trace *trace)
{
    if (walk->stack_pointers)
        trace_move_outer_words(walk->stack_pointers, trace->depth);
    trace_keep_only_outer_frames(trace);
}

static HOT void add_frame(const struct walk *walk, struct trace *trace, uint64_t frame,
                          uintptr_t sp)
{
    if (trace->depth == TRACE_CAPACITY)
        keep_only_outer_frames(walk, trace);
    if (walk->stack_pointers)
        walk->stack_pointers[trace->depth] = sp;
    trace->frames[trace->depth++] = frame;
}

/* Nearly all frames are plain ones, on the thread's own stack. This takes a run of them in one
 * module, in place and with the registers in registers, and leaves the rest to step.c. Returns
 * whether it took any. */
static READS_ANYTHING bool run_through_plain_frames(struct walk *walk, const struct module *module,
                                                    struct trace *trace)
{
    const uint64_t needed = REGISTER_BIT(REGISTER_FP) | REGISTER_BIT(REGISTER_SPARE);
    const uintptr_t high = walk->live.high, start = module->start, size = module->end - start;
    const uint64_t to_frame = frame_at(module->id, 0) - module->bias - 1;
    const struct rule_cache_view cache = rule_cache_view();
    uint64_t *const values = walk->registers.value;
    uint64_t sp = values[REGISTER_SP], pc = values[REGISTER_PC], fp = values[REGISTER_FP];
    uint64_t spare = values[REGISTER_SPARE];
    uint64_t *const stack_pointers = walk->stack_pointers;
    size_t depth = trace->depth;
    struct rule rule;

    _Static_assert(RULE_PLAIN_SLOTS * WORD_BYTES <= RED_ZONE_BYTES, "one check covers the slots");
    if (!walk->target->own_memory || walk->interrupted || walk->full_steps_left ||
        walk->sp_is_too_low || (walk->registers.known & needed) != needed || sp % WORD_BYTES != 0 ||
        !range_holds(walk->live, sp - RED_ZONE_BYTES))
        return false;
    while (pc - 1 - start < size && depth < TRACE_CAPACITY &&
           rule_cache_find(cache, pc + to_frame, &rule) && rule.is_plain) {
        uint64_t cfa = sp + (uint64_t)rule.offset * WORD_BYTES;
        if (rule.base != REGISTER_SP) {
            cfa = fp + (uint64_t)rule.offset * WORD_BYTES;
            if (cfa % WORD_BYTES != 0)
                break;
        }
        const uint64_t *const slots = (const uint64_t *)cfa;
        if (cfa <= sp || cfa > high)
            break;
        const uint64_t caller = arch_plain_address(slots[HAS_LINK_REGISTER ? rule.pc_slot : -1]);
        if (!is_code_address(caller))
            break;
        if (stack_pointers)
            stack_pointers[depth] = sp;
        trace->frames[depth++] = pc + to_frame;
        sp = cfa;
        pc = caller;
        if (rule.fp_place == SAVED_BY_CFA)
            fp = slots[rule.fp_slot];
        if (rule.spare_place == SAVED_BY_CFA)
            spare = slots[rule.spare_slot];
    }
    if (depth == trace->depth)
        return false;
    values[REGISTER_SP] = sp;
    values[REGISTER_PC] = pc;
    values[REGISTER_FP] = fp;
    values[REGISTER_SPARE] = spare;
    walk->guessed = false;
    trace->walked += (uint32_t)depth - trace->depth;
    trace->depth = (uint32_t)depth;
    return true;
}

static HOT enum step walk_frames(struct walk *walk, bool stops_at_generated_code,
                                 struct trace *trace)
{
    struct modules_met met;
    enum step result = STEPPED;

    met.count = 0;
    trace->depth = 0;
    trace->has_generated_code = false;
    while (result == STEPPED && trace->walked < MAX_WALKED) {
        const uintptr_t address = walk->registers.value[REGISTER_PC] - !walk->interrupted;
        const uintptr_t sp = walk->registers.value[REGISTER_SP];
        const struct module *module = module_at(walk->target, &met, address);

        if (module && !module->is_hidden && run_through_plain_frames(walk, module, trace))
            continue;
        trace->has_generated_code |= !module;
        if (!module && stops_at_generated_code)
            break;
        /* The frame comes first, since the step may fault. */
        if (!module)
            add_frame(walk, trace, frame_at(MODULE_NONE, address), sp);
        else if (!module->is_hidden)
            add_frame(walk, trace, frame_at(module->id, address - module->bias), sp);
        result = step_to_caller(walk, module);
        trace->depth -= result == PASSED_COROUTINE_BASE && module && !module->is_hidden;
        trace->walked++;
    }
    return result;
}

/* Rules keep track of few registers, which is what makes them fast. The rare stack that needs more
 * is walked again. */
static HOT enum step walk_to_end(struct walk *walk, const struct registers *start,
                                 bool stops_at_generated_code, struct trace *trace)
{
    trace->walked = 0;
    walk_restart(walk, start);
    enum step result = walk_frames(walk, stops_at_generated_code, trace);
    if (result == NEEDS_ALL_REGISTERS) {
        walk_restart(walk, start);
        walk->full_steps_left = MAX_FULL_STEPS;
        result = walk_frames(walk, stops_at_generated_code, trace);
        trace->walked += (MAX_FULL_STEPS - walk->full_steps_left) * FULL_STEP_COST;
    }
    return result;
}

HOT bool unwind(struct target *target, const struct registers *registers, struct trace *trace,
                const struct unwind_extras *extras)
{
    struct registers *const stop = extras ? extras->at_generated_code : NULL;
    struct walk walk; /* to clear all of it would be a twentieth of a warm walk */

    walk.target = target;
    walk.pinned = false;
    walk.stack_pointers = extras ? extras->stack_pointers : NULL;
    walk.stack_changes = walk.full_steps_left = 0;
    const enum step result = walk_to_end(&walk, registers, stop != NULL, trace);
    if (walk.pinned)
        target->unpin_modules();
    if (stop)
        *stop = walk.registers;

    const bool is_complete = result >= REACHED_FIRST_FRAME && !walk.may_have_skipped;
    const enum mark root = result == REACHED_GOROUTINE_BASE ? MARK_GOROUTINE : MARK_COROUTINE;
    if (is_complete && result != REACHED_FIRST_FRAME)
        add_frame(&walk, trace, frame_at(MODULE_GAP, root), walk_sp(&walk));
    if (trace->depth >= STACK_MAX_FRAMES)
        keep_only_outer_frames(&walk, trace);
    return is_complete;
}

void unwind_abandon(struct trace *trace)
{
    rule_lookup_recover();
    if (trace->depth >= STACK_MAX_FRAMES)
        trace_keep_only_outer_frames(trace);
}
