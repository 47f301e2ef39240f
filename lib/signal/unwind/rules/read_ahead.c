#include "signal/unwind/rules/read_ahead.h"

#include "format/hash.h"
#include "signal/unwind/rules/symbolic.h"

enum {
    MAX_INSTRUCTIONS = 8192, /* enough for a codec's unrolled loops */
    MAX_GENERATED_INSTRUCTIONS = 512,
    MAX_STORES = 32,
    MAX_PATHS = 32,
    BRANCH_BITS = 11,
};

struct search {
    struct code code;
    unsigned budget;
    /* Each branch goes the other way each time, which leads out of any loop that has an exit. */
    uint8_t is_taken[(1 << BRANCH_BITS) / 8];
};

/* The machine, on one way through the code. */
struct path {
    struct symbolic registers[REGISTER_COUNT];
    struct {
        struct symbolic address, value;
    } stores[MAX_STORES];
    unsigned store_count;
    uint16_t unknowns;
    struct symbolic sp_at_call; /* the highest */
    bool has_unlinked_frame;
    bool is_doubtful;
};

/* Each is told from the others: a stack pointer that was aligned is unknown, yet still a base. */
static struct symbolic value_of(struct path *path, unsigned number)
{
    return number == NO_REGISTER ? (struct symbolic){.origin = REGISTER_COUNT + path->unknowns++}
                                 : path->registers[number];
}

static unsigned find_store(const struct path *path, struct symbolic address)
{
    unsigned i = 0;

    while (i < path->store_count && !symbolic_equal(path->stores[i].address, address))
        i++;
    return i;
}

/* Saves come first in a function, so the stores that find no room are of no interest. */
static void store(struct path *path, struct symbolic address, struct symbolic value)
{
    const unsigned i = find_store(path, address);

    if (i == MAX_STORES)
        return;
    path->stores[i].address = address;
    path->stores[i].value = value;
    path->store_count += i == path->store_count;
}

static struct symbolic load(const struct path *path, struct symbolic address)
{
    const unsigned i = find_store(path, address);

    return i < path->store_count ? path->stores[i].value : symbolic_load(address);
}

static void apply(struct path *path, struct effect effect)
{
    const struct symbolic sum = symbolic_plus(value_of(path, effect.base), effect.offset);

    if (effect.kind == EFFECT_STORE) {
        if (effect.base == REGISTER_SP || effect.base == REGISTER_FP)
            store(path, sum, value_of(path, effect.value));
    } else if (effect.value != NO_REGISTER) {
        path->registers[effect.value] = effect.kind == EFFECT_LOAD ? load(path, sum) : sum;
        if (effect.value == REGISTER_FP)
            path->has_unlinked_frame =
                effect.kind == EFFECT_LOAD && effect.base == REGISTER_FP && effect.offset == 0;
    }
}

static bool takes_branch(struct search *search, uintptr_t address)
{
    const unsigned bit = (unsigned)(address * GOLDEN_RATIO >> (64 - BRANCH_BITS));
    const uint8_t mask = (uint8_t)(1u << bit % 8);

    return !((search->is_taken[bit / 8] ^= mask) & mask);
}

static bool is_below(struct symbolic a, struct symbolic b)
{
    return a.origin == b.origin && a.loads == 0 && b.loads == 0 && a.offsets[0] < b.offsets[0];
}

static bool has_left_frame(const struct path *path)
{
    const struct symbolic below = symbolic_plus(path->registers[REGISTER_SP], -WORD_BYTES);

    return path->has_unlinked_frame ||
           symbolic_equal(path->registers[REGISTER_FP], load(path, below));
}

/* Returns whether the path comes to a return. */
static bool follow(struct search *search, struct path *path, uintptr_t at)
{
    for (; search->budget > 0; search->budget--) {
        const struct instruction instruction = code_decode(search->code, at);
        const enum flow flow = instruction.flow;
        const struct symbolic sp = path->registers[REGISTER_SP];

        if (flow == FLOW_STOP)
            return false;
        /* What comes next is a case of this switch or, after a tail call, some function that
         * returns to the same place. */
        if (flow == FLOW_JUMP_ANYWHERE && !has_left_frame(path)) {
            path->is_doubtful = true;
            if (search->code.target)
                return false;
            at = instruction.next;
            continue;
        }
        for (unsigned i = 0; i < instruction.effect_count; i++)
            apply(path, instruction.effects[i]);
        if (flow == FLOW_RETURN || flow == FLOW_JUMP_BY_SLOT || flow == FLOW_JUMP_ANYWHERE) {
            /* A call with no frame round it may be one that never returns, at a function's end. */
            path->is_doubtful |= symbolic_equal(sp, path->sp_at_call);
            return true;
        }
        if (flow == FLOW_CALL && !is_below(sp, path->sp_at_call))
            path->sp_at_call = sp;
        const bool jumps = flow == FLOW_JUMP || (flow == FLOW_BRANCH && takes_branch(search, at));
        at = jumps ? instruction.target : instruction.next;
    }
    return false;
}

static struct rule rule_at_return(struct path *path)
{
    struct symbolic *const sp = &path->registers[REGISTER_SP];
    const struct symbolic pc = path->registers[REGISTER_PC];

    /* A virtual machine's function may pop as many arguments as it was given. */
    if (sp->origin >= REGISTER_COUNT && pc.loads == 1 && pc.origin < REGISTER_COUNT)
        *sp = symbolic_plus((struct symbolic){.origin = pc.origin}, pc.offsets[0] + WORD_BYTES);

    struct rule rule = symbolic_rule(path->registers);
    if (rule.kind != RULE_CALL)
        return (struct rule){.kind = RULE_NONE, .indirect = true};
    if (path->has_unlinked_frame && rule.fp_place == SAVED_NOWHERE)
        return rule_of_frame_pointer();
    rule.kind = RULE_GUESS;
    rule.is_plain = false;
    return rule;
}

/* Generated code is dearer to read, and has data among its functions, so less is tried there. */
struct rule read_ahead(struct code code, uintptr_t pc, bool interrupted)
{
    const bool is_generated = code.target != NULL;
    struct search search = {.code = code,
                            .budget = is_generated ? MAX_GENERATED_INSTRUCTIONS : MAX_INSTRUCTIONS};
    struct rule best = {.kind = RULE_NONE};

    for (int i = 0; i < MAX_PATHS && search.budget > 0; i++) {
        struct path path = {.sp_at_call = SYMBOLIC_UNKNOWN};
        for (unsigned number = 0; number < REGISTER_COUNT; number++)
            path.registers[number].origin = (uint16_t)number;
        if (!interrupted)
            path.sp_at_call = path.registers[REGISTER_SP];
        if (!follow(&search, &path, pc))
            continue;

        const struct rule rule = rule_at_return(&path);
        if (rule.kind == RULE_GUESS && !path.is_doubtful)
            return rule;
        if (best.kind == RULE_NONE && !is_generated)
            best = rule;
    }
    return best;
}
