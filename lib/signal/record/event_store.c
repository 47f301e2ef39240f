#include "signal/record/event_store.h"

#include "signal/base/footprint.h"
#include "signal/base/fork.h"
#include "signal/state/notes.h"

/* Sizes are powers of two, and the largest holds the deepest stack. */
enum { SMALLEST_BYTES = 512, SIZES = 6, FIRST_SLAB_BYTES = 64 << 10 };

_Static_assert(sizeof(struct event) + STACK_MAX_FRAMES * sizeof(uint64_t) <= SMALLEST_BYTES
                                                                                 << (SIZES - 1),
               "the deepest stack fits");

/* Anyone may push. One at a time may pop, or take all. */
typedef struct event_link *_Atomic stack;

/* The lock is for the program's threads. Each change to a bucket is a single store, so a fork never
 * finds one half made. */
static struct lock lock;
static struct event *_Atomic *buckets;
static struct block_filter *filter;
static _Atomic uint64_t removals;
static uint64_t last_block;
static stack unused[SIZES], queued;
static struct address_range slab;
static size_t slab_total;
static _Atomic size_t backlog;

/* The drainer's. */
static struct event_link *in_order;
static struct event *newest_held;

static void push(stack *top, struct event_link *link)
{
    link->next = *top;
    while (!atomic_compare_exchange_weak(top, &link->next, link))
        continue;
}

static size_t bytes_for(uint32_t depth)
{
    return sizeof(struct event) + depth * sizeof(uint64_t);
}

static unsigned size_for(uint32_t depth)
{
    unsigned size = 0;

    while ((size_t)SMALLEST_BYTES << size < bytes_for(depth))
        size++;
    return size;
}

/* Slabs are never unmapped, so a lookup that follows a stale pointer still reads an event. */
static void *cut_from_slab(size_t bytes)
{
    if (slab.high - slab.low < bytes) {
        const size_t size = page_end(FIRST_SLAB_BYTES + slab_total / 2);
        const uintptr_t low = (uintptr_t)footprint_take(size, FOOTPRINT_GROWTH);
        if (!low)
            return NULL;
        slab = (struct address_range){low, low + size};
        slab_total += size;
    }
    slab.low += bytes;
    return (void *)(slab.low - bytes);
}

static struct event *allocate(uint32_t depth)
{
    const unsigned size = size_for(depth);

    lock_take(&lock);
    struct event_link *link = unused[size];
    while (link && !atomic_compare_exchange_weak(&unused[size], &link, link->next))
        continue;
    struct event *const event = link ? (void *)link : cut_from_slab((size_t)SMALLEST_BYTES << size);
    lock_release(&lock);
    if (!event)
        note_raise(NOTE_NO_EVENT_MEMORY);
    return event;
}

void event_release(struct event *event)
{
    push(&unused[size_for(event->depth)], &event->link);
}

struct event *event_new(const struct sample *sample)
{
    const struct trace *const trace = &sample->trace;
    struct event *const event = allocate(trace->depth);

    if (!event)
        return NULL;
    *event = (struct event){.record = {.tid = sample->record.tid,
                                       .labels = sample->record.labels,
                                       .flags = sample->record.flags},
                            .has_generated_code = trace->has_generated_code,
                            .depth = trace->depth};
    memcpy(event->thread_name, sample->thread_name, sizeof event->thread_name);
    memcpy(event->frames, trace->frames, trace->depth * sizeof *trace->frames);
    return event;
}

struct event *event_copy(const struct event *event)
{
    struct event *const copy = allocate(event->depth);

    return copy ? memcpy(copy, event, bytes_for(event->depth)) : NULL;
}

static void enqueue(struct event_link *link)
{
    backlog++;
    push(&queued, link);
}

void event_store_add(struct event *event)
{
    event->record.time_ns = vdso_time(CLOCK_REALTIME);
    enqueue(&event->link);
}

size_t event_store_backlog(void)
{
    return backlog;
}

bool event_store_track_blocks(struct block_filter *given)
{
    filter = given;
    if (!buckets)
        buckets = footprint_take(BLOCK_BUCKETS * sizeof *buckets, FOOTPRINT_BASE);
    return buckets;
}

/* Where the pointer to that block is, or else the bucket's end. */
static struct event *_Atomic *place_of(uintptr_t address)
{
    struct event *_Atomic *place = &buckets[block_bucket(address)];

    while (*place && (*place)->address != address)
        place = &(*place)->next_in_bucket;
    return place;
}

static void remove_block(struct event *_Atomic *place)
{
    struct event *const event = *place;
    const uint64_t bucket = block_bucket(event->address);

    *place = event->next_in_bucket;
    removals++;
    if (!buckets[bucket])
        filter->words[bucket / 64] &= ~(UINT64_C(1) << bucket % 64);
    event->link_of_free.freed_ns = vdso_time(CLOCK_REALTIME);
    enqueue(&event->link_of_free);
}

void event_store_add_block(struct event *event, uintptr_t address)
{
    const uint64_t bucket = block_bucket(address);

    lock_take(&lock);
    if (*place_of(address))
        remove_block(place_of(address));
    event->record.block = ++last_block;
    event->address = address;
    event->next_in_bucket = buckets[bucket];
    filter->words[bucket / 64] |= UINT64_C(1) << bucket % 64;
    buckets[bucket] = event;
    event_store_add(event);
    lock_release(&lock);
}

/* A block that is removed meanwhile may be used again in another bucket, so that starts it over. */
uint64_t event_store_block_at(uintptr_t address)
{
    while (buckets) {
        const uint64_t before = removals;
        const struct event *event = buckets[block_bucket(address)];

        while (event && event->address != address && removals == before)
            event = event->next_in_bucket;
        const uint64_t block = event ? event->record.block : 0;
        atomic_thread_fence(memory_order_acquire);
        if (removals == before)
            return block;
    }
    return 0;
}

void event_store_free_block(uintptr_t address, uint64_t block)
{
    lock_take(&lock);
    struct event *_Atomic *const place = place_of(address);
    if (*place && (*place)->record.block == block)
        remove_block(place);
    lock_release(&lock);
}

/* Goes by the filter, which leaves the pages of empty buckets untouched. */
static void visit_buckets(void (*visit)(struct event *_Atomic *bucket))
{
    for (size_t word = 0; buckets && word < BLOCK_BUCKETS / 64; word++) {
        for (uint64_t bits = filter->words[word]; bits; bits &= bits - 1)
            visit(&buckets[word * 64 + (size_t)__builtin_ctzll(bits)]);
    }
}

static void free_bucket(struct event *_Atomic *bucket)
{
    while (*bucket)
        remove_block(bucket);
}

void event_store_free_all_blocks(void)
{
    lock_take(&lock);
    visit_buckets(free_bucket);
    lock_release(&lock);
}

static void hold(struct event *event)
{
    event->older = newest_held;
    event->newer = NULL;
    if (newest_held)
        newest_held->newer = event;
    newest_held = event;
}

static void stop_holding(const struct event *event)
{
    if (event->older)
        event->older->newer = event->newer;
    *(event->newer ? &event->newer->older : &newest_held) = event->older;
}

static void take_one(struct event_link *link, event_visit *visit, void *argument)
{
    struct event *const event = (struct event *)(link->freed_ns ? link - 1 : link);

    if (link->freed_ns) {
        visit(argument,
              &(struct event_record){EVENT_FREE, link->freed_ns, .block = event->record.block},
              NULL);
        stop_holding(event);
    } else {
        visit(argument, &event->record, event);
    }
    if (event->record.block && !link->freed_ns)
        hold(event);
    else
        event_release(event);
    backlog--;
}

/* Returns false at one that is later. */
static bool take_in_order(uint64_t until_ns, event_visit *visit, void *argument)
{
    for (struct event_link *link; (link = in_order);) {
        if ((link->freed_ns ? link->freed_ns : ((struct event *)link)->record.time_ns) > until_ns)
            return false;
        in_order = link->next;
        take_one(link, visit, argument);
    }
    return true;
}

/* It looks at the queue only once, so that busy threads cannot keep the drainer here. */
void event_store_take(uint64_t until_ns, event_visit *visit, void *argument)
{
    if (!take_in_order(until_ns, visit, argument))
        return;
    for (struct event_link *link = atomic_exchange(&queued, NULL), *next; link; link = next) {
        next = link->next;
        link->next = in_order;
        in_order = link;
    }
    take_in_order(until_ns, visit, argument);
}

void event_store_list_held(uint64_t time_ns, event_visit *visit, void *argument)
{
    for (const struct event *event = newest_held; event; event = event->older) {
        struct event_record record = event->record;
        record.kind = EVENT_HELD;
        record.allocated_ns = record.time_ns;
        record.time_ns = time_ns;
        visit(argument, &record, event);
    }
}

static void hold_bucket(struct event *_Atomic *bucket)
{
    for (struct event *event = *bucket; event; event = event->next_in_bucket)
        hold(event);
}

/* What was queued is the parent's to write. Its memory is not worth finding again. */
static void inherit_blocks(void)
{
    if (!lock_try(&lock))
        slab = (struct address_range){0, 0};
    lock_release(&lock);
    queued = in_order = NULL;
    backlog = 0;
    newest_held = NULL;
    visit_buckets(hold_bucket);
}

AFTER_FORK(inherit_blocks);
