#include "model/jvm_roots.h"

#include <fnmatch.h>
#include <string.h>

static const struct {
    const char *root, *functions;
} roots[] = {
    {NULL, NULL},
    {NAME_JIT_COMPILER, "CompileBroker::compiler_thread_loop*"},
    {NAME_GC,
     "@(GangWorker|WorkerThread|GCTaskThread|Concurrent@(GC|Mark|MarkSweep|G1Refine)Thread)"
     "::run*"},
    {NAME_GC, "VM_@(Gen|G1|Serial|Parallel|CMS|CGC|Shenandoah|Z|X|CollectFor)*::doit*"},
};

/* For each function, its row of `roots`. NULL if none has one. */
static uint8_t *find_functions(const struct profile *profile)
{
    uint8_t *rows = NULL;

    for (size_t id = 1; id < profile->functions.count; id++) {
        const struct function *function = &profile->functions.items[id];
        for (size_t row = 1; strcmp(function->binary, "libjvm.so") == 0 && row < LENGTH(roots);
             row++) {
            if (fnmatch(roots[row].functions, function->name, FNM_EXTMATCH) != 0)
                continue;
            rows = rows ? rows : allocate(profile->functions.count, sizeof *rows);
            rows[id] = (uint8_t)row;
        }
    }
    return rows;
}

/* A stack that has been through an export has its root already. */
static uint32_t rooted(struct profile *profile, uint32_t stack, const uint8_t *rows)
{
    id_array locations = {0};
    uint8_t row = 0;

    for (uint32_t at = stack; at; at = profile->stacks.items[at].caller) {
        array_push(&locations, profile->stacks.items[at].location);
        for (uint32_t frame = leaf_of(profile, at); frame && !row;
             frame = profile->frames.items[frame].inlined_into)
            row = rows[profile->frames.items[frame].function];
        if (row && strcmp(function_of(profile, leaf_of(profile, at))->name, roots[row].root) == 0)
            row = 0;
    }
    if (row)
        stack = profile_stack(profile, 0, profile_named_location(profile, roots[row].root));
    while (row && locations.count > 0)
        stack = profile_stack(profile, stack, locations.items[--locations.count]);
    array_free(&locations);
    return stack;
}

void jvm_roots_add(struct profile *profile)
{
    uint8_t *rows = find_functions(profile);

    if (!rows)
        return;
    uint32_t *stacks = allocate(profile->stacks.count, sizeof *stacks);
    FOR_EACH (tally, &profile->tallies) {
        if (!stacks[tally->stack])
            stacks[tally->stack] = rooted(profile, tally->stack, rows);
        tally->stack = stacks[tally->stack];
    }
    FOR_EACH (sample, &profile->samples)
        sample->stack = stacks[sample->stack];
    free(stacks);
    free(rows);
}
