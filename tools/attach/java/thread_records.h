/* The JavaThread that another process's JVM keeps for each of its threads. */
#ifndef ATTACH_JAVA_THREAD_RECORDS_H
#define ATTACH_JAVA_THREAD_RECORDS_H

#include "attach/java/objects.h"
#include "base/table.h"
#include "signal/state/thread.h"

struct known_thread {
    uint32_t inner_tid; /* in the JVM's own pid namespace */
    uint32_t misses;
    uintptr_t address;
    uint64_t sought_ns; /* when the JVM's list was last searched for it */
};

struct outer_thread {
    uint32_t tid, inner_tid;
    char last_name[THREAD_NAME_BYTES];
};

struct thread_records {
    struct {
        uintptr_t anchor, object, os_thread; /* of a JavaThread */
        uintptr_t tid;                       /* of an OSThread */
    } at;
    uintptr_t first, next;        /* up to JDK 12, they are linked */
    uintptr_t list, count, items; /* and then in an array */
    bool has_handle_to_object;
    uintptr_t name_field; /* of java.lang.Thread, or 0 */
    TABLE(struct known_thread) known;
    TABLE(struct outer_thread) tids;
};

/* Returns false if the JVM does not describe all that is needed. */
bool thread_records_open(struct thread_records *threads, const struct hotspot *vm);

/* The address of its JavaThread, or 0. */
uintptr_t thread_records_find(struct thread_records *threads, uint32_t tid);

/* Its JavaFrameAnchor, which says where it left Java code. */
static inline uintptr_t thread_record_anchor(const struct thread_records *threads, uintptr_t thread)
{
    return thread + threads->at.anchor;
}

/* Its java.lang.Thread's name, a String. */
uintptr_t thread_record_name(const struct thread_records *threads, const struct java_heap *heap,
                             uintptr_t thread);

/* Room for the caller to keep its name in, which is valid until the next call. */
char *thread_records_last_name(struct thread_records *threads, uint32_t tid);

void thread_records_free(struct thread_records *threads);

#endif
