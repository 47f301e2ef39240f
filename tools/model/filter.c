#include "model/filter.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "model/function_name.h"

/* A flag for each thread, set of labels and stack: whether it passes. */
struct passes {
    bool *thread, *labels, *stack;
};

void filter_free(struct filter *filter)
{
    array_free(&filter->threads);
    array_free(&filter->processes);
    array_free(&filter->labels);
    array_free(&filter->focus);
    array_free(&filter->ignore);
}

unsigned filter_needs(const struct filter *filter)
{
    if (filter->labels.count > 0)
        return KEEP_THREADS | KEEP_LABELS;
    const size_t others = filter->threads.count + filter->processes.count + filter->focus.count +
                          filter->ignore.count;
    return others > 0 ? KEEP_THREADS : 0;
}

static bool is_meant(const char *typed, uint32_t number, const char *name)
{
    return strcmp(typed, name) == 0 || strcmp(typed, phrase_of("%u", number).text) == 0 ||
           fnmatch(typed, name, 0) == 0;
}

static void choose_processes(struct profile *profile, const text_array *wanted)
{
    FOR_EACH (process, &profile->processes)
        process->is_filtered_out = wanted->count > 0;
    FOR_EACH (typed, wanted) {
        struct guess guess = {.typed = *typed};
        bool found = false;
        FOR_EACH (process, &profile->processes) {
            guess_consider(&guess, process->program);
            if (is_meant(*typed, process->pid, process->program)) {
                process->is_filtered_out = false;
                found = true;
            }
        }
        if (!found)
            profile_warn(profile, "no process is called %s%s", *typed,
                         guess_phrase(&guess, "").text);
    }
}

static bool *choose_threads(struct profile *profile, const text_array *wanted)
{
    bool *passes = allocate(profile->threads.count, sizeof *passes);

    FOR_EACH (typed, wanted) {
        struct guess guess = {.typed = *typed};
        bool found = false;
        FOR_EACH (thread, &profile->threads) {
            guess_consider(&guess, thread->name);
            if (is_meant(*typed, thread->tid, thread->name))
                found = passes[thread - profile->threads.items] = true;
        }
        if (!found)
            profile_warn(profile, "no thread is called %s%s", *typed,
                         guess_phrase(&guess, "").text);
    }
    for (size_t id = 0; id < profile->threads.count; id++) {
        const uint32_t process = profile->threads.items[id].process;
        passes[id] = (passes[id] || wanted->count == 0) &&
                     !profile->processes.items[process].is_filtered_out;
    }
    return passes;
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

static bool *choose_labels(const struct profile *profile, const text_array *wanted)
{
    bool *passes = allocate(profile->labels.count, sizeof *passes);

    for (uint32_t id = 0; id < profile->labels.count; id++) {
        passes[id] = true;
        FOR_EACH (pair, wanted)
            passes[id] &= has_wanted_value(profile, id, *pair, wanted);
    }
    return passes;
}

/* A flag for each stack: whether one of the functions is in it. */
static bool *stacks_through(const struct profile *profile, const text_array *names, bool *all_found)
{
    bool *functions = allocate(profile->functions.count, sizeof *functions);
    bool *stacks = allocate(profile->stacks.count, sizeof *stacks);

    FOR_EACH (name, names)
        *all_found &= function_find(profile, *name, functions);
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

static void drop_the_rest(struct profile *profile, struct passes passes)
{
    size_t tallies = 0, samples = 0;

    FOR_EACH (thread, &profile->threads)
        thread->amount = (struct amount){0};
    FOR_EACH (tally, &profile->tallies) {
        if (passes.thread[tally->thread] && passes.labels[tally->labels] &&
            passes.stack[tally->stack]) {
            amount_add(&profile->threads.items[tally->thread].amount, tally->amount);
            profile->tallies.items[tallies++] = *tally;
        }
    }
    FOR_EACH (sample, &profile->samples) {
        if (passes.thread[sample->thread] && passes.labels[sample->labels] &&
            passes.stack[sample->stack])
            profile->samples.items[samples++] = *sample;
    }
    profile->tallies.count = tallies;
    profile->samples.count = samples;
}

static bool apply(struct profile *profile, const struct filter *filter)
{
    bool found = true;

    choose_processes(profile, &filter->processes);
    const struct passes passes = {
        .thread = choose_threads(profile, &filter->threads),
        .labels = choose_labels(profile, &filter->labels),
        .stack = choose_stacks(profile, filter, &found),
    };
    drop_the_rest(profile, passes);
    free(passes.thread);
    free(passes.labels);
    free(passes.stack);
    return found;
}

static void sum_up(struct profile *profile)
{
    FOR_EACH (tally, &profile->tallies) {
        const uint8_t flags = profile->stacks.items[tally->stack].flags;
        amount_add(&profile->total, tally->amount);
        if (flags & SAMPLE_KERNEL)
            amount_add(&profile->in_kernel, tally->amount);
        if (flags & SAMPLE_CUT)
            amount_add(&profile->cut, tally->amount);
        if (flags & SAMPLE_UNWALKED)
            amount_add(&profile->unwalked, tally->amount);
    }
    FOR_EACH (thread, &profile->threads)
        amount_add(&profile->processes.items[thread->process].amount, thread->amount);
    FOR_EACH (process, &profile->processes)
        profile->lost_samples += process->is_filtered_out ? 0 : process->lost_samples;
}

static int earlier_first(const void *a, const void *b, void *unused)
{
    const struct sample *first = a, *second = b;

    (void)unused;
    return first->time_ns != second->time_ns ? ORDER(first->time_ns, second->time_ns)
                                             : ORDER(first->thread, second->thread);
}

bool profile_finish(struct profile *profile, const struct filter *filter)
{
    if (filter_needs(filter) && !apply(profile, filter))
        return false;
    profile->is_filtered =
        filter_needs(filter) || profile->from_ns > 0 || profile->to_ns < UINT64_MAX;
    sum_up(profile);
    array_sort(&profile->samples, earlier_first, NULL);
    return true;
}
