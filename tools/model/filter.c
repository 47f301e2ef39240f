#include "model/filter.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "model/function_name.h"
#include "model/heap.h"
#include "model/jvm_roots.h"
#include "model/packages.h"
#include "model/shown_names.h"
#include "model/waiting.h"

void filter_free(struct filter *filter)
{
    array_free(&filter->threads);
    array_free(&filter->processes);
    array_free(&filter->labels);
    array_free(&filter->focus);
    array_free(&filter->ignore);
    array_free(&filter->hiding.patterns);
}

static bool is_by_function(const struct filter *filter)
{
    return filter->focus.count + filter->ignore.count > 0;
}

static bool drops_samples(const struct filter *filter)
{
    return is_by_function(filter) ||
           filter->threads.count + filter->processes.count + filter->labels.count > 0;
}

void filter_attach(struct profile *profile, const struct filter *filter)
{
    profile->query.hiding = &filter->hiding;
    if (drops_samples(filter))
        profile->query.filter = filter;
    /* A process's title is not known until all is read. */
    if (filter->processes.count > 0)
        profile->query.keep |= KEEP_PROCESSES;
    /* The threads' own amounts will have to be summed again. */
    if (is_by_function(filter))
        profile->query.keep |= KEEP_THREADS;
}

static bool is_meant(const char *typed, uint32_t number, const char *name)
{
    return strcmp(typed, name) == 0 || strcmp(typed, phrase_of("%u", number).text) == 0 ||
           fnmatch(typed, name, 0) == 0;
}

static bool is_wanted(const text_array *wanted, uint32_t number, const char *name)
{
    FOR_EACH (typed, wanted) {
        if (is_meant(*typed, number, name))
            return true;
    }
    return wanted->count == 0;
}

/* Whether the set has one of the values that are wanted for the key of `pair`. */
static bool has_wanted_value(const struct profile *profile, uint32_t labels, const char *pair,
                             const text_array *wanted)
{
    const size_t key_length = strcspn(pair, "=");

    for (; labels; labels = profile->labels.items[labels].next) {
        const struct label *label = &profile->labels.items[labels];
        if (strlen(label->key) != key_length || strncmp(label->key, pair, key_length) != 0)
            continue;
        FOR_EACH (other, wanted) {
            if (strncmp(*other, pair, key_length + 1) == 0 &&
                strcmp(*other + key_length + 1, label->value) == 0)
                return true;
        }
    }
    return false;
}

bool filter_admits(struct profile *profile, const struct sample *sample)
{
    const struct filter *filter = profile->query.filter;
    struct thread *thread = &profile->threads.items[sample->thread];

    if (thread->judged_name != thread->name) {
        thread->judged_name = thread->name;
        thread->passes = is_wanted(&filter->threads, thread->tid, thread->name);
    }
    FOR_EACH (pair, &filter->labels) {
        if (!has_wanted_value(profile, sample->labels, *pair, &filter->labels))
            return false;
    }
    return thread->passes;
}

static bool is_process_meant(const char *typed, const struct process *process)
{
    return is_meant(typed, process->pid, process->program) ||
           is_meant(typed, process->pid, process_name(process));
}

static void check_process_name(struct profile *profile, const char *typed)
{
    struct guess guess = {.typed = typed};

    FOR_EACH (process, &profile->processes) {
        if (is_process_meant(typed, process))
            return;
        guess_consider(&guess, process_name(process));
    }
    profile_warn(profile, "no process is called %s%s", typed, guess_phrase(&guess, "").text);
}

static void check_thread_name(struct profile *profile, const char *typed)
{
    struct guess guess = {.typed = typed};

    FOR_EACH (thread, &profile->threads) {
        /* One that has samples passed, if only by an earlier name. */
        if (is_meant(typed, thread->tid, thread->name) ||
            (thread->amount.samples > 0 && !thread->passes))
            return;
        guess_consider(&guess, thread->name);
    }
    profile_warn(profile, "no thread is called %s%s", typed, guess_phrase(&guess, "").text);
}

/* A flag for each stack: whether one of the functions is in it. */
static bool *stacks_through(const struct profile *profile, const text_array *names, bool *all_found)
{
    bool *functions = allocate(profile->functions.count, sizeof *functions);
    bool *stacks = allocate(profile->stacks.count, sizeof *stacks);

    FOR_EACH (name, names) {
        if (name_is_state(*name))
            function_match(profile, *name, functions);
        else
            *all_found &= function_find(profile, *name, functions);
    }
    for (uint32_t id = 1; names->count > 0 && id < profile->stacks.count; id++) {
        stacks[id] = stacks[profile->stacks.items[id].caller];
        for (uint32_t frame = leaf_of(profile, id); frame;
             frame = profile->frames.items[frame].inlined_into)
            stacks[id] |= functions[profile->frames.items[frame].function];
    }
    free(functions);
    return stacks;
}

static bool *choose_stacks(const struct profile *profile, const struct filter *filter, bool *found)
{
    bool ignored_found = true; /* what is not there needs no ignoring, so this is no failure */
    bool *passes = stacks_through(profile, &filter->focus, found);
    bool *ignored = stacks_through(profile, &filter->ignore, &ignored_found);

    for (size_t id = 0; id < profile->stacks.count; id++)
        passes[id] = (passes[id] || filter->focus.count == 0) && !ignored[id];
    free(ignored);
    return passes;
}

static bool is_in_chosen_process(const struct profile *profile, uint32_t thread)
{
    return !profile->processes.items[profile->threads.items[thread].process].is_filtered_out;
}

static bool is_chosen_block(struct profile *profile, const struct sample *sample,
                            const void *stacks)
{
    return ((const bool *)stacks)[sample->stack] && filter_admits(profile, sample);
}

static void keep_chosen(struct profile *profile, const bool *stacks)
{
    size_t tallies = 0, samples = 0;

    FOR_EACH (tally, &profile->tallies) {
        if (stacks[tally->stack] && is_in_chosen_process(profile, tally->thread))
            profile->tallies.items[tallies++] = *tally;
    }
    FOR_EACH (sample, &profile->samples) {
        if (stacks[sample->stack] && is_in_chosen_process(profile, sample->thread))
            profile->samples.items[samples++] = *sample;
    }
    profile->tallies.count = tallies;
    profile->samples.count = samples;
    if (profile->query.keep & KEEP_HEAP)
        heap_trace(profile, is_chosen_block, stacks);
}

static void recount_threads(struct profile *profile)
{
    const bool tallies_know = is_by_function(profile->query.filter);

    for (uint32_t id = 0; id < profile->threads.count; id++) {
        if (tallies_know || !is_in_chosen_process(profile, id))
            profile->threads.items[id].amount = (struct amount){0};
    }
    FOR_EACH (tally, &profile->tallies) {
        if (tallies_know && !tally->side)
            amount_add(&profile->threads.items[tally->thread].amount, tally->amount);
    }
}

static void choose_processes(struct profile *profile, const struct filter *filter)
{
    FOR_EACH (process, &profile->processes) {
        process->is_filtered_out = filter->processes.count > 0;
        FOR_EACH (typed, &filter->processes)
            process->is_filtered_out &= !is_process_meant(*typed, process);
    }
}

static bool finish_filtering(struct profile *profile)
{
    const struct filter *filter = profile->query.filter;
    bool found = true;

    FOR_EACH (typed, &filter->processes)
        check_process_name(profile, *typed);
    FOR_EACH (typed, &filter->threads)
        check_thread_name(profile, *typed);
    bool *stacks = choose_stacks(profile, filter, &found);
    keep_chosen(profile, stacks);
    recount_threads(profile);
    free(stacks);
    return found;
}

static void set_sides_apart(struct profile *profile)
{
    size_t kept = 0;

    FOR_EACH (tally, &profile->tallies) {
        if (tally->side) {
            array_push(&profile->sides[tally->side].tallies, *tally);
            amount_add(&profile->sides[tally->side].all, tally->amount);
        } else {
            profile->tallies.items[kept++] = *tally;
        }
    }
    profile->tallies.count = kept;
}

static void sum_up(struct profile *profile)
{
    /* A heap with no sample may still hold a few periods. */
    for (enum value value = VALUE_NONE + 1; value < VALUE_COUNT; value++) {
        struct amount *all =
            value == profile->query.value ? &profile->totals.all : &profile->sides[value].all;
        if (value_facts[value].unit == UNIT_BYTES && all->samples == 0)
            all->grain = profile->recording.heap_period;
    }
    FOR_EACH (tally, &profile->tallies) {
        const uint8_t flags = profile->stacks.items[tally->stack].flags;
        amount_add(&profile->totals.all, tally->amount);
        if (flags & SAMPLE_KERNEL)
            amount_add(&profile->totals.in_kernel, tally->amount);
        if (flags & SAMPLE_TRUNCATED)
            amount_add(&profile->totals.truncated, tally->amount);
        if (flags & SAMPLE_UNWALKED)
            amount_add(&profile->totals.unwalked, tally->amount);
    }
    FOR_EACH (thread, &profile->threads)
        amount_add(&profile->processes.items[thread->process].amount, thread->amount);
    FOR_EACH (process, &profile->processes)
        profile->totals.lost_samples += process->is_filtered_out ? 0 : process->lost_samples;
}

static int earlier_first(const void *a, const void *b, void *unused)
{
    const struct sample *first = a, *second = b;

    (void)unused;
    return first->time_ns != second->time_ns ? ORDER(first->time_ns, second->time_ns)
                                             : ORDER(first->thread, second->thread);
}

bool profile_finish(struct profile *profile)
{
    const struct filter *filter = profile->query.filter;
    const struct hiding *hiding = profile->query.hiding;

    if (filter)
        choose_processes(profile, filter);
    heap_settle(profile);
    if (!filter && profile->query.keep & KEEP_HEAP)
        heap_trace(profile, NULL, NULL);
    packages_assign(profile);
    jvm_roots_add(profile);
    shown_names_choose(profile);
    waiting_find_idle(profile);
    bool ok = !filter || finish_filtering(profile);
    profile->totals.is_filtered =
        filter || profile->query.from_ns > 0 || profile->query.to_ns < UINT64_MAX;
    profile->query.filter = NULL;
    profile->query.hiding = NULL;
    array_sort(&profile->samples, earlier_first, NULL);
    if (hiding && profile_is_of_heap(profile))
        hide_allocators(profile, hiding);
    if (hiding)
        hide_interpreter(profile, hiding);
    if (hiding && hiding_is_wanted(hiding))
        ok &= hide_frames(profile, hiding);
    set_sides_apart(profile);
    sum_up(profile);
    return ok;
}
