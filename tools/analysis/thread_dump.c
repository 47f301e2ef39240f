#include "analysis/thread_dump.h"

#include <string.h>

static struct dumped_thread *find(const struct thread_dump *dump, uint32_t tid)
{
    if (dump->places.count == 0)
        return NULL;
    const uint32_t id = table_find(&dump->places, &(struct thread_place){.tid = tid}, tid);

    return id == NOT_FOUND ? NULL : &dump->threads.items[dump->places.items[id].index];
}

const struct dumped_thread *thread_dump_find(const struct thread_dump *dump, uint32_t tid)
{
    return find(dump, tid);
}

static void index_threads(struct thread_dump *dump)
{
    table_free(&dump->places);
    for (uint32_t i = 0; i < dump->threads.count; i++) {
        const struct thread_place place = {dump->threads.items[i].status.tid, i};
        table_intern(&dump->places, &place, tid);
    }
}

static struct dumped_thread *blocker_of(const struct thread_dump *dump,
                                        const struct dumped_thread *thread)
{
    return thread->status.is_stuck ? find(dump, thread->status.owner) : NULL;
}

/* Each thread waits for at most one, so a path that meets itself has found a cycle. */
static void find_deadlocks(struct thread_dump *dump)
{
    size_t *paths = allocate(dump->threads.count + 1, sizeof *paths);

    for (size_t path = 1; path <= dump->threads.count; path++) {
        struct dumped_thread *thread = &dump->threads.items[path - 1];
        for (; thread && !paths[thread - dump->threads.items]; thread = blocker_of(dump, thread))
            paths[thread - dump->threads.items] = path;
        if (!thread || paths[thread - dump->threads.items] != path)
            continue;
        array_push(&dump->deadlocks, thread->status.tid);
        for (; thread && !thread->deadlock; thread = blocker_of(dump, thread))
            thread->deadlock = (uint32_t)dump->deadlocks.count;
    }
    free(paths);
}

static int by_likeness(const struct dumped_thread *a, const struct dumped_thread *b)
{
    const int orders[] = {ORDER(a->stack, b->stack), ORDER(a->status.activity, b->status.activity),
                          strcmp(a->status.call, b->status.call),
                          ORDER(a->status.mutex, b->status.mutex), ORDER(a->deadlock, b->deadlock)};

    for (size_t i = 0; i < LENGTH(orders); i++) {
        if (orders[i] != 0)
            return orders[i];
    }
    return 0;
}

static int alike_together(const void *left, const void *right, void *unused)
{
    const struct dumped_thread *a = left, *b = right;

    (void)unused;
    return by_likeness(a, b) ? by_likeness(a, b) : ORDER(a->status.tid, b->status.tid);
}

static int rank_of(const struct dumped_thread *thread)
{
    return thread->deadlock                            ? 0
           : thread->status.activity == THREAD_RUNNING ? 1
           : thread->status.mutex                      ? 2
                                                       : 3;
}

static int most_telling_first(const void *left, const void *right, void *threads)
{
    const struct thread_group *a = left, *b = right;
    const struct dumped_thread *of_a = (struct dumped_thread *)threads + a->first;
    const struct dumped_thread *of_b = (struct dumped_thread *)threads + b->first;

    return rank_of(of_a) != rank_of(of_b) ? ORDER(rank_of(of_a), rank_of(of_b))
           : a->count != b->count         ? ORDER(b->count, a->count)
                                          : ORDER(of_a->status.tid, of_b->status.tid);
}

static void group_threads(struct thread_dump *dump)
{
    array_sort(&dump->threads, alike_together, NULL);
    for (size_t i = 0; i < dump->threads.count; i++) {
        if (i == 0 || by_likeness(&dump->threads.items[i - 1], &dump->threads.items[i]) != 0)
            array_push(&dump->groups, (struct thread_group){i, 0});
        dump->groups.items[dump->groups.count - 1].count++;
    }
    array_sort(&dump->groups, most_telling_first, dump->threads.items);
    index_threads(dump);
}

struct thread_dump thread_dump_of(const struct profile *profile, uint32_t pid,
                                  const status_array *statuses)
{
    struct thread_dump dump = {.profile = profile, .pid = pid};

    FOR_EACH (status, statuses)
        array_push(&dump.threads, (struct dumped_thread){*status, .name = ""});
    index_threads(&dump);
    FOR_EACH (tally, &profile->tallies) {
        const struct thread *sampled = &profile->threads.items[tally->thread];
        struct dumped_thread *thread = find(&dump, sampled->tid);
        if (thread) {
            thread->name = sampled->name;
            thread->stack = tally->stack;
        }
    }
    find_deadlocks(&dump);
    group_threads(&dump);
    return dump;
}

void thread_dump_free(struct thread_dump *dump)
{
    array_free(&dump->threads);
    array_free(&dump->groups);
    array_free(&dump->deadlocks);
    table_free(&dump->places);
}
