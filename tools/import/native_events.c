#include "import/native_events.h"

#include <math.h>
#include <sys/param.h>

#include "model/heap.h"

static bool wants_blocks(const struct profile *profile)
{
    return profile_wanted_values(profile) & HELD_VALUES || profile->query.keep & KEEP_HEAP;
}

bool event_is_wanted(const struct profile *profile, uint64_t kind)
{
    const unsigned wanted = profile_wanted_values(profile);

    if (kind == EVENT_WAIT || kind == EVENT_DELAY)
        return wanted & LOCK_VALUES;
    return (kind <= EVENT_HELD && wants_blocks(profile)) ||
           (kind == EVENT_ALLOCATION && wanted & HEAP_VALUES);
}

/* The event stands for 1 / p like it (Horvitz and Thompson). */
static void weigh(struct event *event, const struct event_record *record)
{
    const double amount = fmax(1, (double)record->amount), period = (double)record->period;
    const double chance =
        (period > 0 ? -expm1(-amount / period) : 1) / fmax(1, (double)record->one_in);

    event->amount = (double)record->amount;
    event->weight = 1 / chance;
    event->period = (float)period;
}

static void add_as(struct profile *profile, const struct event *event, enum value value,
                   uint64_t time_ns)
{
    if (profile_wanted_values(profile) & VALUE_BIT(value))
        profile_add(profile, event_as_sample(event, value, time_ns));
}

/* The order of the records is that of the changes, though threads' times may tie or cross. */
static uint64_t time_of_change(struct replay *replay, const struct native_process *chunk,
                               uint64_t time_ns)
{
    struct heap_stretch *stretch = heap_stretch(chunk->profile, replay->stretch);

    replay->last_change_ns = MAX(time_ns, replay->last_change_ns + 1);
    stretch->end_ns = MAX(stretch->end_ns, replay->last_change_ns);
    return replay->last_change_ns;
}

static void change_heap(struct replay *replay, const struct native_process *chunk,
                        const struct event_record *record, struct event event)
{
    struct block block = {record->block, chunk->id, replay->stretch, record->time_ns,
                          .event = event};

    if (record->kind == EVENT_FREE) {
        heap_release(chunk->profile, chunk->id, record->block,
                     time_of_change(replay, chunk, record->time_ns));
        return;
    }
    if (record->kind == EVENT_HELD) {
        block.allocated_ns = record->allocated_ns;
        block.since_ns = MAX(record->allocated_ns, replay->start_ns);
        block.is_inherited = record->allocated_ns < chunk->record.forked_ns;
    } else {
        block.since_ns = time_of_change(replay, chunk, record->time_ns);
    }
    heap_hold(chunk->profile, block);
}

void replay_event(struct replay *replay, const struct native_process *chunk,
                  const struct event_record *record, struct event event)
{
    struct profile *profile = chunk->profile;

    weigh(&event, record);
    if (record->kind == EVENT_WAIT) {
        add_as(profile, &event, VALUE_CONTENTIONS, record->time_ns);
        add_as(profile, &event, VALUE_DELAY, record->time_ns);
    } else if (record->kind == EVENT_DELAY) {
        add_as(profile, &event, VALUE_DELAY_CAUSED, record->time_ns);
    } else if (record->kind == EVENT_ALLOCATION) {
        add_as(profile, &event, VALUE_ALLOC_OBJECTS, record->time_ns);
        add_as(profile, &event, VALUE_ALLOC_SPACE, record->time_ns);
    }
    if (record->kind <= EVENT_HELD && replay->stretch)
        change_heap(replay, chunk, record, event);
}

void replay_cover(struct replay *replay, const struct native_process *chunk)
{
    if (!wants_blocks(chunk->profile))
        return;
    if (!replay->stretch)
        replay->stretch = heap_begin_stretch(chunk->profile, chunk->id);
    struct heap_stretch *stretch = heap_stretch(chunk->profile, replay->stretch);

    replay->start_ns = replay->start_ns ? replay->start_ns : chunk->span.start_ns;
    stretch->end_ns = MAX(MAX(stretch->end_ns, replay->last_change_ns),
                          chunk->span.start_ns + chunk->span.duration_ns);
}

void replay_lose(struct replay *replay, struct profile *profile)
{
    if (replay->stretch)
        heap_stretch(profile, replay->stretch)->ends_in_loss = true;
    replay->stretch = 0;
}
