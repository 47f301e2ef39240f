#include "support/events.h"

struct synthetic *events_open(const char *path, uint32_t pid, uint64_t start_ms)
{
    struct synthetic *image = synthetic_open(path, pid);

    image->process.heap_period = 1;
    image->process.records_locks = 1;
    events_wait_until(image, start_ms);
    image->span.start_ns = image->sample.time_ns;
    return image;
}

void events_wait_until(struct synthetic *image, uint64_t ms)
{
    image->sample.time_ns = SYNTHETIC_START_NS + ms * NS_PER_MS;
}

static void add(struct synthetic *image, const char *names, struct event_record event)
{
    image->sample.time_ns += NS_PER_MS;
    synthetic_event(image, names, event);
}

struct event_record events_allocate(struct synthetic *image, const char *names, uint64_t block,
                                    uint64_t bytes)
{
    struct event_record event = {EVENT_ALLOCATION, .block = block, .amount = bytes};

    add(image, names, event);
    event.kind = EVENT_HELD;
    event.allocated_ns = image->sample.time_ns;
    return event;
}

void events_free(struct synthetic *image, uint64_t block)
{
    add(image, "", (struct event_record){EVENT_FREE, .block = block});
}

void events_contend(struct synthetic *image, const char *waiter, const char *holder, uint64_t ms)
{
    add(image, holder, (struct event_record){EVENT_DELAY, .amount = ms * NS_PER_MS});
    add(image, waiter, (struct event_record){EVENT_WAIT, .amount = ms * NS_PER_MS});
}

void events_write_mix(const char *path, uint64_t scale)
{
    struct synthetic *image = events_open(path, 100, 0);
    const uint64_t unit = scale << 20;
    static uint32_t runs;

    image->header.run = ++runs;
    synthetic_stack(image, "main;compute", 100);
    for (uint64_t block = 1; block <= 4; block++) {
        events_allocate(image, "main;churn;xmalloc", block, 2 * unit);
        events_free(image, block);
    }
    events_wait_until(image, 200);
    const struct event_record leak = events_allocate(image, "main;leak", 5, unit);
    events_allocate(image, "main;spike", 6, 3 * unit);
    synthetic_flush(image);
    events_wait_until(image, 300);
    events_free(image, 6);
    events_contend(image, "main;reader", "main;writer", 20 * scale);
    events_contend(image, "main;reader", "main;writer", 30 * scale);
    events_wait_until(image, 400);
    synthetic_event(image, "main;leak", leak);
    synthetic_end(image, ENDED_BY_EXIT, 0);
}
