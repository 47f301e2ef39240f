/* docs/format.md has the rules of the replay, and docs/heap.md what each value means. */
#include "model/heap.h"

#include <math.h>
#include <sys/param.h>

enum {
    FEWEST_TO_SWEEP = 4096,
    MOST_BLOCKS_FOR_SIDE_PEAK = 250000, /* a peak that nobody asked for is worth no more memory */
};

/* A heap within this many standard deviations of its peak could have been taken for it. */
static const double NEAR_PEAK_DEVIATIONS = 5;

uint32_t heap_begin_stretch(struct profile *profile, uint32_t process)
{
    array_push(&profile->heap.stretches, ((struct heap_stretch){.process = process}));
    return (uint32_t)profile->heap.stretches.count;
}

static bool needs_freed_blocks(const struct profile *profile)
{
    return profile->query.keep & KEEP_HEAP ||
           profile_wanted_values(profile) & VALUE_BIT(VALUE_PEAK_SPACE);
}

static bool was_in_use(const struct block *block, uint64_t time_ns)
{
    return block->since_ns <= time_ns && time_ns < block->until_ns;
}

static void sweep(struct profile *profile)
{
    struct heap *heap = &profile->heap;
    __typeof__(heap->blocks) old = heap->blocks;

    heap->blocks = (__typeof__(old)){0};
    FOR_EACH (block, &old) {
        if (!block->until_ns || block->is_inherited || was_in_use(block, profile->query.to_ns))
            table_intern(&heap->blocks, block, process);
    }
    heap->kept = heap->blocks.count;
    table_free(&old);
}

void heap_hold(struct profile *profile, struct block block)
{
    struct heap *heap = &profile->heap;

    if (heap->blocks.count > MOST_BLOCKS_FOR_SIDE_PEAK && !(profile->query.keep & KEEP_HEAP))
        profile->query.side_values &= ~VALUE_BIT(VALUE_PEAK_SPACE);
    if (!needs_freed_blocks(profile) && heap->blocks.count > 2 * heap->kept + FEWEST_TO_SWEEP)
        sweep(profile);
    const uint32_t id = table_intern(&heap->blocks, &block, process);
    struct block *known = &heap->blocks.items[id];

    known->since_ns = MIN(known->since_ns, block.since_ns);
    if (heap_stretch(profile, block.stretch)->end_ns >=
        heap_stretch(profile, known->stretch)->end_ns)
        known->stretch = block.stretch;
}

void heap_release(struct profile *profile, uint32_t process, uint64_t number, uint64_t time_ns)
{
    const struct block key = {number, .process = process};
    const uint32_t id = table_find(&profile->heap.blocks, &key, process);

    if (id != NOT_FOUND && !profile->heap.blocks.items[id].until_ns)
        profile->heap.blocks.items[id].until_ns = time_ns;
}

/* How a process's heap ends. */
struct fate {
    uint32_t last_stretch;
    uint64_t until_ns;
    bool leaves_blocks, is_outlived_by_parent;
};

static bool has_exec(const struct process *process)
{
    return process->state == PROCESS_ENDED && process->ending.how == ENDED_BY_EXEC;
}

/* One for each process. The caller frees them. */
static struct fate *find_fates(struct profile *profile)
{
    struct life {
        uint32_t run, pid;
        uint64_t until_ns;
    };
    TABLE(struct life) lives = {0};
    struct fate *fates = allocate(profile->processes.count, sizeof *fates);

    for (uint32_t id = 1; id <= profile->heap.stretches.count; id++) {
        const struct heap_stretch *stretch = heap_stretch(profile, id);
        const struct process *process = &profile->processes.items[stretch->process];
        struct fate *fate = &fates[stretch->process];
        /* An idle process writes nothing, and still has its heap. */
        const bool is_gone =
            process_is_dead(process) || has_exec(process) || process->state == PROCESS_VANISHED;

        if (fate->last_stretch &&
            stretch->end_ns < heap_stretch(profile, fate->last_stretch)->end_ns)
            continue;
        *fate = (struct fate){id, is_gone ? stretch->end_ns + 1 : UINT64_MAX,
                              .leaves_blocks = !has_exec(process)};
        if (!process->is_filtered_out) {
            const struct life life = {process->run, process->pid, 0};
            const uint32_t at = table_intern(&lives, &life, pid);
            lives.items[at].until_ns = MAX(lives.items[at].until_ns, fate->until_ns);
        }
    }
    for (uint32_t id = 1; id < profile->processes.count; id++) {
        const struct process *process = &profile->processes.items[id];
        const struct life parent = {process->run, process->parent_pid, 0};
        const uint32_t at = table_find(&lives, &parent, pid);
        fates[id].is_outlived_by_parent =
            at < lives.count && lives.items[at].until_ns >= fates[id].until_ns;
    }
    table_free(&lives);
    return fates;
}

/* Ends the blocks whose free is not on record. What a child inherits is its parent's to free. */
static void close_blocks(struct profile *profile)
{
    struct fate *fates = find_fates(profile);

    FOR_EACH (block, &profile->heap.blocks) {
        const struct heap_stretch *stretch = heap_stretch(profile, block->stretch);
        const struct fate *fate = &fates[block->process];
        if (profile->processes.items[block->process].is_filtered_out) {
            block->until_ns = 0;
        } else if (!block->until_ns && block->stretch == fate->last_stretch &&
                   !stretch->ends_in_loss) {
            block->until_ns = fate->until_ns;
            block->is_left =
                fate->leaves_blocks && !(block->is_inherited && fate->is_outlived_by_parent);
        } else if (!block->until_ns) {
            block->until_ns = stretch->end_ns + 1;
            if (stretch->ends_in_loss && stretch->end_ns < profile->query.to_ns &&
                profile_wanted_values(profile) & HELD_VALUES)
                profile_warn(
                    profile,
                    "some frees may be lost, so the memory in use leaves out blocks that are not "
                    "known to have outlived the loss; --to gives the heap before it");
        }
    }
    free(fates);
}

/* Leaves `other` with no life. Whichever process has the block longest decides whether it leaks. */
static void join(struct block *block, struct block *other)
{
    if (other->until_ns > block->until_ns)
        block->is_left = other->is_left;
    else if (other->until_ns == block->until_ns)
        block->is_left |= other->is_left;
    block->since_ns = MIN(block->since_ns, other->since_ns);
    block->until_ns = MAX(block->until_ns, other->until_ns);
    other->until_ns = 0;
    other->is_left = false;
}

/* A block that several processes share counts once, in the one that allocated it if that is shown.
 */
static void join_inherited(struct profile *profile)
{
    struct shared {
        uint64_t number, allocated_ns;
        uint32_t run;
        struct block *first;
    };
    TABLE(struct shared) all = {0};

    FOR_EACH (block, &profile->heap.blocks) {
        const struct shared key = {block->number, block->allocated_ns,
                                   profile->processes.items[block->process].run, block};
        const uint32_t id =
            block->is_inherited && block->until_ns ? table_intern(&all, &key, run) : NOT_FOUND;
        if (id < all.count && all.items[id].first != block)
            join(all.items[id].first, block);
    }
    for (size_t at = 0; all.count > 0 && at < profile->heap.blocks.count; at++) {
        struct block *block = &profile->heap.blocks.items[at];
        const struct shared key = {block->number, block->allocated_ns,
                                   profile->processes.items[block->process].run, block};
        const uint32_t id = table_find(&all, &key, run);
        if (id < all.count && !block->is_inherited && block->until_ns)
            join(block, all.items[id].first);
    }
    table_free(&all);
}

static struct sample sample_of(const struct block *block, enum value value)
{
    return event_as_sample(&block->event, value, block->allocated_ns);
}

static void add_block(struct profile *profile, const struct block *block, struct sample sample)
{
    profile->intake.process = block->process;
    if (profile_wanted_values(profile) & VALUE_BIT(sample.of))
        profile_add(profile, sample);
    profile->intake.process = 0;
}

/* What a process had at its exit is its leak, but is no part of the heap at a later time that the
 * user names. */
static void add_blocks_in_use(struct profile *profile)
{
    const uint64_t to_ns = profile->query.to_ns;

    FOR_EACH (block, &profile->heap.blocks) {
        if (to_ns >= profile->recording.end_ns ? block->is_left : was_in_use(block, to_ns)) {
            add_block(profile, block, sample_of(block, VALUE_INUSE_OBJECTS));
            add_block(profile, block, sample_of(block, VALUE_INUSE_SPACE));
        }
    }
}

/* A block's coming or going. */
struct change {
    uint64_t time_ns;
    uint32_t block;
    bool is_growth;
};

typedef ARRAY(struct change) change_array;

static uint32_t run_of(const struct profile *profile, const struct change *change)
{
    return profile->processes.items[profile->heap.blocks.items[change->block].process].run;
}

static int by_time(const void *a, const void *b, void *unused)
{
    const struct change *first = a, *second = b;

    (void)unused;
    return first->time_ns != second->time_ns ? ORDER(first->time_ns, second->time_ns)
                                             : ORDER(first->is_growth, second->is_growth);
}

static int by_run_and_time(const void *a, const void *b, void *profile)
{
    const int order = ORDER(run_of(profile, a), run_of(profile, b));

    return order ? order : by_time(a, b, NULL);
}

/* Within the query's window. */
static change_array list_changes(const struct profile *profile)
{
    const struct query *query = &profile->query;
    change_array changes = {0};

    for (uint32_t id = 0; id < profile->heap.blocks.count; id++) {
        const struct block *block = &profile->heap.blocks.items[id];
        const uint64_t since_ns = MAX(block->since_ns, query->from_ns);
        if (since_ns >= block->until_ns || since_ns > query->to_ns)
            continue;
        array_push(&changes, ((struct change){since_ns, id, true}));
        if (block->until_ns <= MIN(query->to_ns, profile->recording.end_ns))
            array_push(&changes, ((struct change){block->until_ns, id, false}));
    }
    return changes;
}

static struct amount effect_of(const struct profile *profile, const struct change *change)
{
    const struct sample sample =
        sample_of(&profile->heap.blocks.items[change->block], VALUE_PEAK_SPACE);
    const double sign = change->is_growth ? 1 : -1;

    return (struct amount){.value = sign * sample.value,
                           .squares = sign * sample_variance(&sample)};
}

/* The peak is the largest of many estimates, and so too large: by about sqrt(2 ln n) deviations, if
 * the blocks were replaced n times at that level. Gives the factor for its variance. */
static double peak_widening(const struct profile *profile, const struct change *first,
                            const struct change *end, struct amount peak)
{
    double bytes = 0, freed = 0, turnover = 0; /* the last two are variances */

    if (peak.squares < 1)
        return 1;
    for (const struct change *change = first; change < end; change++) {
        const struct amount effect = effect_of(profile, change);
        bytes += effect.value;
        if (bytes + NEAR_PEAK_DEVIATIONS * sqrt(peak.squares) < peak.value)
            continue;
        const double replaced = fmin(freed, effect.squares); /* below 0 for a free */
        freed -= replaced;
        turnover += fmax(0, replaced);
    }
    return 1 + 2 * log1p(2 * turnover / peak.squares) / (Z_95 * Z_95);
}

/* Of one run, in all of its processes together. */
static void add_peak(struct profile *profile, const struct change *first, const struct change *end)
{
    struct amount now = {0}, peak = {0};

    for (const struct change *change = first; change < end; change++) {
        amount_add(&now, effect_of(profile, change));
        if (now.value > peak.value) {
            peak = now;
            profile->heap.peak_ns = change->time_ns;
        }
    }
    const float widening = (float)peak_widening(profile, first, end, peak);
    for (const struct change *change = first; change < end; change++) {
        const struct block *block = &profile->heap.blocks.items[change->block];
        if (!change->is_growth || !was_in_use(block, profile->heap.peak_ns))
            continue;
        struct sample sample = sample_of(block, VALUE_PEAK_SPACE);
        sample.variance *= widening;
        sample.time_ns = change->time_ns;
        add_block(profile, block, sample);
    }
}

static void add_peaks(struct profile *profile)
{
    change_array changes = list_changes(profile);

    array_sort(&changes, by_run_and_time, profile);
    for (size_t first = 0, end = 0; first < changes.count; first = end) {
        while (end < changes.count &&
               run_of(profile, &changes.items[end]) == run_of(profile, &changes.items[first]))
            end++;
        add_peak(profile, changes.items + first, changes.items + end);
    }
    array_free(&changes);
}

void heap_settle(struct profile *profile)
{
    close_blocks(profile);
    join_inherited(profile);
    add_blocks_in_use(profile);
    if (profile_wanted_values(profile) & VALUE_BIT(VALUE_PEAK_SPACE))
        add_peaks(profile);
}

void heap_trace(struct profile *profile, block_test *passes, const void *context)
{
    change_array changes = list_changes(profile);
    double bytes = 0;

    array_sort(&changes, by_time, NULL);
    FOR_EACH (change, &changes) {
        const struct sample sample =
            sample_of(&profile->heap.blocks.items[change->block], VALUE_INUSE_SPACE);
        if (passes && !passes(profile, &sample, context))
            continue;
        bytes += effect_of(profile, change).value;
        array_push(&profile->heap.levels, ((struct heap_level){change->time_ns, fmax(0, bytes)}));
    }
    array_free(&changes);
}
