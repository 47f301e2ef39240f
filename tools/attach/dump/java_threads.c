#include "attach/dump/java_threads.h"

#include <string.h>

#include "base/text.h"

/* "main" #1 prio=5 os_prio=0 tid=0x00007f0c nid=0x4d2 runnable. Later releases give it in decimal.
 */
static uint32_t add_thread(struct java_threads *java, char *line)
{
    char *end = strrchr(line + 1, '"');
    const char *id = end ? strstr(end, " nid=") : NULL;

    if (!id)
        return NOT_FOUND;
    const struct java_thread thread = {(uint32_t)strtoul(id + strlen(" nid="), NULL, 0), line + 1,
                                       .first_frame = java->frames.count};
    *end = '\0';
    return java_threads_find(java, thread.tid) ? NOT_FOUND
                                               : table_intern(&java->threads, &thread, tid);
}

/* java.lang.Thread.run(java.base@17/Thread.java:840), or (Native Method) */
static struct java_frame parse_frame(char *text)
{
    char *place = strrchr(text, '(');
    struct java_frame frame = {text, "", 0};

    if (!place)
        return frame;
    *place++ = '\0';
    place[strcspn(place, ")")] = '\0';
    char *colon = strrchr(place, ':');
    if (colon) {
        *colon = '\0';
        frame.file = text_base_name(place);
        frame.line = (uint32_t)strtoul(colon + 1, NULL, 10);
    }
    return frame;
}

static uint64_t address_in(const char *line)
{
    const char *start = strchr(line, '<');

    return start ? strtoull(start + 1, NULL, 16) : 0;
}

/* A frame that entered a monitor says "locked" even while Object.wait has given it up. */
static void add_line(struct java_threads *java, struct java_thread *thread, char *line)
{
    const struct java_monitor monitor = {address_in(line), thread->tid};

    if (text_starts_with(line, "\tat ")) {
        array_push(&java->frames, parse_frame(line + strlen("\tat ")));
        thread->depth++;
    } else if (text_starts_with(line, "\t- waiting to ")) {
        thread->monitor = thread->released_monitor = monitor.address;
    } else if (text_starts_with(line, "\t- waiting on ")) {
        thread->released_monitor = monitor.address ? monitor.address : UINT64_MAX;
    } else if (text_starts_with(line, "\t- locked ") && thread->released_monitor == UINT64_MAX) {
        thread->released_monitor = monitor.address; /* compiled code had kept no reference to it */
    } else if (text_starts_with(line, "\t- locked ") &&
               monitor.address != thread->released_monitor) {
        table_intern(&java->monitors, &monitor, address);
    }
}

struct java_threads java_threads_parse(char *text)
{
    struct java_threads java = {0};
    uint32_t current = NOT_FOUND;

    for (char *line; (line = strsep(&text, "\n"));) {
        if (*line == '"')
            current = add_thread(&java, line);
        else if (*line == '\0' || text_starts_with(line, "   Mounted virtual thread"))
            current = NOT_FOUND; /* what follows is not the thread's own */
        else if (current != NOT_FOUND)
            add_line(&java, &java.threads.items[current], line);
    }
    return java;
}

const struct java_thread *java_threads_find(const struct java_threads *java, uint32_t tid)
{
    const uint32_t id = table_find(&java->threads, &(struct java_thread){.tid = tid}, tid);

    return id == NOT_FOUND ? NULL : &java->threads.items[id];
}

uint32_t java_threads_owner(const struct java_threads *java, uint64_t monitor)
{
    const uint32_t id =
        table_find(&java->monitors, &(struct java_monitor){.address = monitor}, address);

    return id == NOT_FOUND ? 0 : java->monitors.items[id].owner;
}

void java_threads_free(struct java_threads *java)
{
    table_free(&java->threads);
    table_free(&java->monitors);
    array_free(&java->frames);
}
