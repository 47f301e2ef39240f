#include "attach/java/thread_records.h"

#include <sys/param.h>

#include "base/proc.h"
#include "settings/duration.h"

enum { MOST_THREADS = 1 << 16 };

/* A new thread waits a moment before it is in the list. A native one can join at any time, but most
 * never do. */
enum { EAGER_SEARCHES = 16 };
#define SEARCH_PERIOD_NS (100 * NS_PER_MS)

bool thread_records_open(struct thread_records *threads, const struct hotspot *vm)
{
    thread_records_free(threads);
    *threads = (struct thread_records){
        .at.anchor = hotspot_field(vm, "JavaThread", "_anchor"),
        .at.object = hotspot_field(vm, "JavaThread", "_threadObj"),
        .at.os_thread = hotspot_either(hotspot_field(vm, "JavaThread", "_osthread"),
                                       hotspot_field(vm, "Thread", "_osthread")),
        .at.tid = hotspot_field(vm, "OSThread", "_thread_id"),
        .first = hotspot_field(vm, "Threads", "_thread_list"),
        .next = hotspot_field(vm, "JavaThread", "_next"),
        .list = hotspot_field(vm, "ThreadsSMRSupport", "_java_thread_list"),
        .count = hotspot_field(vm, "ThreadsList", "_length"),
        .items = hotspot_field(vm, "ThreadsList", "_threads"),
        .has_handle_to_object = hotspot_field_is(vm, "JavaThread", "_threadObj", "OopHandle"),
    };
    return !hotspot_lacks_any(&threads->at, sizeof threads->at) &&
           ((threads->first | threads->next) != VM_LACKS ||
            (threads->list | threads->count | threads->items) != VM_LACKS);
}

static uint32_t tid_of(const struct thread_records *threads, uintptr_t thread)
{
    return HOTSPOT_READ(uint32_t, hotspot_word(thread + threads->at.os_thread) + threads->at.tid);
}

static struct known_thread *record_of(struct thread_records *threads, uint32_t inner_tid)
{
    const uint32_t id =
        table_intern(&threads->known, &(struct known_thread){.inner_tid = inner_tid}, inner_tid);

    return &threads->known.items[id];
}

/* Newest first, remembering those on the way. */
static uintptr_t search(struct thread_records *threads, uint32_t inner_tid)
{
    const bool is_linked = (threads->first | threads->next) != VM_LACKS;
    const uintptr_t list = is_linked ? 0 : hotspot_word(threads->list);
    const uintptr_t items = hotspot_word(list + threads->items);
    uintptr_t link = threads->first;

    for (size_t left = is_linked ? MOST_THREADS
                                 : MIN(HOTSPOT_READ(uint32_t, list + threads->count), MOST_THREADS);
         left > 0; left--) {
        const uintptr_t thread =
            hotspot_word(is_linked ? link : items + (left - 1) * sizeof(uintptr_t));
        if (!thread)
            break;
        const uint32_t its_tid = tid_of(threads, thread);
        record_of(threads, its_tid)->address = thread;
        if (its_tid == inner_tid)
            return thread;
        link = thread + threads->next;
    }
    return 0;
}

static struct outer_thread *outer_record_of(struct thread_records *threads, uint32_t tid)
{
    const uint32_t id = table_intern(&threads->tids, &(struct outer_thread){.tid = tid}, tid);

    return &threads->tids.items[id];
}

static uint32_t inner_tid_of(struct thread_records *threads, uint32_t tid)
{
    if (threads->tids.count + threads->known.count > 2 * MOST_THREADS) /* most have ended */
        thread_records_free(threads);
    struct outer_thread *thread = outer_record_of(threads, tid);

    if (!thread->inner_tid)
        thread->inner_tid = proc_status(tid, "NSpid:", tid);
    return thread->inner_tid;
}

uintptr_t thread_records_find(struct thread_records *threads, uint32_t tid)
{
    const uint32_t inner_tid = inner_tid_of(threads, tid);
    const struct known_thread known = *record_of(threads, inner_tid);
    const uint64_t now_ns = time_on(CLOCK_MONOTONIC);

    if (known.address && tid_of(threads, known.address) == inner_tid)
        return known.address;
    if (known.misses >= EAGER_SEARCHES && now_ns - known.sought_ns < SEARCH_PERIOD_NS)
        return 0;
    const uintptr_t thread = search(threads, inner_tid);
    *record_of(threads, inner_tid) =
        (struct known_thread){inner_tid, thread ? 0 : known.misses + 1, thread, now_ns};
    return thread;
}

uintptr_t thread_record_name(const struct thread_records *threads, const struct java_heap *heap,
                             uintptr_t thread)
{
    return java_follow(heap,
                       java_root(heap, thread + threads->at.object, threads->has_handle_to_object),
                       threads->name_field);
}

char *thread_records_last_name(struct thread_records *threads, uint32_t tid)
{
    return outer_record_of(threads, tid)->last_name;
}

void thread_records_free(struct thread_records *threads)
{
    table_free(&threads->known);
    table_free(&threads->tids);
}
