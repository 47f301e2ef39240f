#include "views/groups.h"

#include <ctype.h>
#include <string.h>

#include "analysis/summary.h"
#include "base/message.h"
#include "format/sink.h"

#define LABEL_PREFIX "label:"

enum { SMALLEST_POOL = 4 };

static const char *or_none(const char *text)
{
    static const char none[] = "(none)";

    return text && *text ? text : none;
}

static const struct process *process_of(const struct profile *profile, const struct tally *tally)
{
    return &profile->processes.items[profile->threads.items[tally->thread].process];
}

static struct group by_thread(const struct profile *profile, const struct tally *tally,
                              const char *key)
{
    const struct thread *thread = &profile->threads.items[tally->thread];

    (void)key;
    return (struct group){or_none(thread->name), thread->tid, .owner = thread->process};
}

static struct group group_of_process(const struct profile *profile, const struct process *process)
{
    return (struct group){or_none(process_name(process)), process->pid,
                          .owner = (uint32_t)(process - profile->processes.items)};
}

static struct group by_process(const struct profile *profile, const struct tally *tally,
                               const char *key)
{
    (void)key;
    return group_of_process(profile, process_of(profile, tally));
}

static struct group by_program(const struct profile *profile, const struct tally *tally,
                               const char *key)
{
    (void)key;
    return (struct group){.name = or_none(process_of(profile, tally)->program)};
}

static struct group by_host(const struct profile *profile, const struct tally *tally,
                            const char *key)
{
    (void)key;
    return (struct group){.name = or_none(process_of(profile, tally)->host)};
}

static struct group by_module(const struct profile *profile, const struct tally *tally,
                              const char *key)
{
    static const char kernel[] = NAME_KERNEL;
    const struct function *leaf = function_of(profile, leaf_of(profile, tally->stack));

    (void)key;
    if (profile->stacks.items[tally->stack].flags & SAMPLE_KERNEL)
        return (struct group){.name = kernel};
    return (struct group){.name =
                              leaf->kind == FUNCTION_MARKER ? leaf->name : or_none(leaf->module)};
}

static struct group by_line(const struct profile *profile, const struct tally *tally,
                            const char *key)
{
    uint32_t stack = tally->stack;

    while (profile->stacks.items[stack].flags & SAMPLE_KERNEL &&
           profile->stacks.items[stack].caller)
        stack = profile->stacks.items[stack].caller;
    const struct frame *frame = &profile->frames.items[code_leaf_of(profile, stack)];

    (void)key;
    return (struct group){or_none(frame->file), frame->line, .owner = frame->function};
}

static struct group by_label(const struct profile *profile, const struct tally *tally,
                             const char *key)
{
    return (struct group){.name = or_none(profile_label(profile, tally->labels, key))};
}

static const struct grouping groupings[] = {
    {"thread", KEEP_THREADS, "tid", by_thread},
    {"process", KEEP_PROCESSES, "pid", by_process},
    {"program", KEEP_PROGRAMS, NULL, by_program},
    {"host", KEEP_HOSTS, NULL, by_host},
    {"module", 0, NULL, by_module},
    {"line", 0, "line", by_line},
    {LABEL_PREFIX "KEY", KEEP_LABELS, NULL, by_label},
};

const struct grouping *grouping_find(const char *typed)
{
    const bool is_label = text_starts_with(typed, LABEL_PREFIX) && typed[strlen(LABEL_PREFIX)];
    struct guess guess = {.typed = typed};
    struct phrase names = {""};

    for (const struct grouping *way = groupings; way < groupings + LENGTH(groupings); way++) {
        if (is_label ? way->group_of == by_label : strcmp(way->name, typed) == 0)
            return way;
        guess_consider(&guess, way->name);
        names = phrase_of("%s%s %s", names.text, *names.text ? "," : "; choose from", way->name);
    }
    complain("cannot split a profile by %s%s", typed,
             guess.best ? guess_phrase(&guess, "").text : names.text);
    return NULL;
}

static int larger_group_first(const void *a, const void *b, void *unused)
{
    const struct group *first = a, *second = b;

    (void)unused;
    if (first->amount.value != second->amount.value)
        return ORDER(second->amount.value, first->amount.value);
    return first->number != second->number ? ORDER(first->number, second->number)
                                           : strcmp(first->name, second->name);
}

group_table groups_of(const struct profile *profile, const char *typed)
{
    const struct grouping *way = grouping_find(typed);
    const char *key = way->group_of == by_label ? typed + strlen(LABEL_PREFIX) : NULL;
    group_table groups = {0};

    FOR_EACH (tally, &profile->tallies) {
        const struct group group = way->group_of(profile, tally, key);
        const uint32_t id = table_intern(&groups, &group, owner);
        amount_add(&groups.items[id].amount, tally->amount);
        array_push(&groups.items[id].tallies, *tally);
    }
    /* A process with no samples still has an ending to show. */
    FOR_EACH (process, &profile->processes) {
        const struct group group = group_of_process(profile, process);
        if (way->group_of == by_process && summary_lists_process(profile, process))
            table_intern(&groups, &group, owner);
    }
    array_sort(&groups, larger_group_first, NULL);
    return groups;
}

struct pool {
    const char *name;
    uint32_t process;
    uint32_t size;
    uint32_t joined; /* its group's id, plus 1 */
};

typedef TABLE(struct pool) pool_table;

/* Threads that were never named have the program's name, and may do anything. */
static struct pool *pool_of(const struct profile *profile, const struct group *thread,
                            pool_table *pools, struct text_pool *names)
{
    const char *name = thread->name;
    size_t end = strlen(name);

    while (end > 0 && !isdigit((uint8_t)name[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && isdigit((uint8_t)name[start - 1]))
        start--;
    const struct phrase pattern =
        phrase_of("%.*s%s%s", (int)start, name, end ? "*" : "", name + end);
    const struct pool key = {pool_intern(names, bytes_of_text(pattern.text)), thread->owner, 0, 0};
    const uint32_t id = table_intern(pools, &key, process);
    const bool is_named = name != or_none(NULL) &&
                          !text_starts_with(profile->processes.items[thread->owner].program, name);

    return is_named ? &pools->items[id] : NULL;
}

void groups_join_pools(const struct profile *profile, group_table *groups)
{
    struct text_pool names = {0};
    pool_table pools = {0};
    size_t kept = 0;

    FOR_EACH (group, groups) {
        struct pool *pool = pool_of(profile, group, &pools, &names);
        if (pool)
            pool->size++;
    }
    FOR_EACH (group, groups) {
        struct pool *pool = pool_of(profile, group, &pools, &names);
        if (!pool || pool->size < SMALLEST_POOL || pool->size == groups->count) {
            groups->items[kept++] = *group;
        } else if (!pool->joined) {
            group->name = group->pool_name = copy_of(pool->name, strlen(pool->name));
            group->pool_size = pool->size;
            groups->items[kept++] = *group;
            pool->joined = (uint32_t)kept;
        } else {
            struct group *joined = &groups->items[pool->joined - 1];
            amount_add(&joined->amount, group->amount);
            FOR_EACH (tally, &group->tallies)
                array_push(&joined->tallies, *tally);
            array_free(&group->tallies);
        }
    }
    groups->count = kept;
    array_sort(groups, larger_group_first, NULL);
    table_free(&pools);
    pool_free(&names);
}

void groups_free(group_table *groups)
{
    FOR_EACH (group, groups) {
        array_free(&group->tallies);
        free(group->pool_name);
    }
    table_free(groups);
}
