#include "outside/family.h"

#include <string.h>

#include "base/proc.h"

struct member *family_member(struct family *family, uint32_t pid)
{
    const uint32_t id = table_intern(&family->members, &(struct member){.pid = pid}, pid);

    return &family->members.items[id];
}

static struct member_thread *thread_of(struct family *family, uint32_t tid)
{
    const struct member_thread key = {.tid = tid, .source = NOT_FOUND};
    const uint32_t id = table_intern(&family->threads, &key, tid);

    return &family->threads.items[id];
}

static void set_name(char name[static 16], const char *text)
{
    snprintf(name, 16, "%.15s", text);
}

static bool bring_to_life(struct family *family, uint32_t pid, uint32_t tid, const char *name)
{
    struct member_thread *thread = thread_of(family, tid);

    if (thread->is_alive)
        return false;
    *thread = (struct member_thread){.tid = tid, .is_alive = true, .source = NOT_FOUND};
    set_name(thread->name, name);
    struct member *member = family_member(family, pid);
    if (member->threads++ == 0) {
        family->running++;
        family->forks++;
        member->ended_ns = 0;
    }
    return true;
}

bool family_add_thread(struct family *family, uint32_t pid, uint32_t tid)
{
    if (!bring_to_life(family, pid, tid, proc_name(tid).text))
        return false;
    thread_of(family, tid)->source = tid;
    return true;
}

static void take_birth(struct family *family, const struct event *event)
{
    const struct member_thread parent = *thread_of(family, event->parent.tid);
    const struct image *old = family_member(family, event->parent.pid)->image;
    struct member *member = family_member(family, event->pid);

    if (!bring_to_life(family, event->pid, event->tid, parent.name) || member->image || !old)
        return;
    struct image *image = member->image =
        image_begin(&family->context, event->pid, event->parent.pid, event->time_ns);
    image->names = old->names;
    FOR_EACH (region, &old->space.regions)
        array_push(&image->space.regions, *region);
}

/* The other threads have died by now, and the one that made the call has taken the process's id. */
static void take_exec(struct family *family, const struct event *event)
{
    struct member *member = family_member(family, event->pid);
    struct image *old = member->image;
    const uint32_t parent_pid = old ? old->parent_pid : family->first_parent_pid;

    if (old)
        image_end(old, (struct end_record){.how = ENDED_BY_EXEC}, event->time_ns);
    thread_of(family, event->pid)->is_alive = false;
    family->running -= member->threads > 0;
    member->threads = 0;
    bring_to_life(family, event->pid, event->pid, event->name);
    member->image = image_begin(&family->context, event->pid, parent_pid, event->time_ns);
    set_name(member->image->names.name, event->name);
    image_learn_command(member->image);
}

static void take_death(struct family *family, const struct event *event)
{
    struct member_thread *thread = thread_of(family, event->tid);
    struct member *member = family_member(family, event->pid);

    if (!thread->is_alive)
        return;
    thread->is_alive = false;
    if (--member->threads > 0)
        return;
    member->ended_ns = event->time_ns;
    if (--family->running > 0 && event->pid != family->first_pid)
        family_end_process(family, event->pid, (struct end_record){.how = ENDED_UNSEEN}, 0);
}

static void take_mapping(struct family *family, struct image *image, const struct event *event)
{
    const struct mapped_file *mapping = &event->mapping;
    const struct file_module *binary =
        binaries_find(&family->context.binaries, event, family->first_pid);
    uint64_t unbiased = 0;

    if (binary && !file_module_find_code(binary, mapping->offset, mapping->size, &unbiased))
        binary = NULL;
    space_add(&image->space, (struct code_region){mapping->start, mapping->start + mapping->size,
                                                  binary, mapping->start - unbiased});
}

/* A thread that was born while we attached may have inherited clocks and been given its own too. */
static void take_sample(struct family *family, struct image *image, const struct event *event)
{
    struct member_thread *thread = thread_of(family, event->tid);
    const uint32_t source = perf_clocks_source(&family->clocks, event);

    if (thread->source == NOT_FOUND)
        thread->source = source;
    if (thread->source != source)
        return;
    image_add_sample(image, event, thread->name);
    family->accounted_ns += family->context.period_ns;
}

void family_take(void *taker, const struct event *event)
{
    struct family *family = taker;
    struct image *image = family_member(family, event->pid)->image;

    switch (event->kind) {
    case EVENT_SAMPLE:
        if (image)
            take_sample(family, image, event);
        else /* the news of its birth was lost */
            family->lost++;
        break;
    case EVENT_MAPPING:
        if (image)
            take_mapping(family, image, event);
        break;
    case EVENT_NAME:
        set_name(thread_of(family, event->tid)->name, event->name);
        break;
    case EVENT_EXEC:
        take_exec(family, event);
        break;
    case EVENT_BIRTH:
        take_birth(family, event);
        break;
    case EVENT_DEATH:
        take_death(family, event);
        break;
    case EVENT_LOSS:
        family->lost += event->lost;
        break;
    case EVENT_THROTTLE:
        family->was_throttled = true;
        break;
    case EVENT_OTHER:
        break;
    }
}

struct image *family_head(struct family *family)
{
    struct image *head = family_member(family, family->first_pid)->image;

    for (size_t i = 0; !head && i < family->members.count; i++)
        head = family->members.items[i].image;
    return head;
}

bool family_is_running(const struct family *family)
{
    FOR_EACH (member, &family->members) {
        if (member->threads > 0 && proc_start_s(member->pid) != 0)
            return true;
    }
    return false;
}

/* The kernel does not say whose records it dropped. */
static void charge_losses(struct family *family)
{
    struct image *head = family->lost ? family_head(family) : NULL;

    if (head) {
        head->chunks.span.dropped += family->lost;
        family->lost = 0;
    }
}

void family_flush(struct family *family, uint64_t time_ns)
{
    charge_losses(family);
    FOR_EACH (member, &family->members) {
        if (member->image)
            image_flush(member->image, time_ns);
    }
}

void family_release_binaries(struct family *family)
{
    FOR_EACH (member, &family->members) {
        for (size_t i = 0; member->image && i < member->image->space.regions.count; i++) {
            const struct file_module *binary = member->image->space.regions.items[i].binary;
            if (binary)
                binaries_note_mapped(&family->context.binaries, binary);
        }
    }
    binaries_release_unmapped(&family->context.binaries);
}

void family_end_process(struct family *family, uint32_t pid, struct end_record end,
                        uint64_t time_ns)
{
    charge_losses(family);
    struct member *member = family_member(family, pid);
    if (member->image)
        image_end(member->image, end, member->ended_ns ? member->ended_ns : time_ns);
    member->image = NULL;
}

void family_end(struct family *family, uint64_t time_ns)
{
    for (size_t i = 0; i < family->members.count; i++) {
        const struct member member = family->members.items[i];
        family_end_process(
            family, member.pid,
            (struct end_record){.how = member.ended_ns ? ENDED_UNSEEN : ENDED_BY_LEAVING}, time_ns);
    }
    table_free(&family->members);
    table_free(&family->threads);
}
