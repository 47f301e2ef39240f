/* Reads the thread dump that a HotSpot JVM prints, which is of one instant. */
#ifndef ATTACH_JAVA_THREADS_H
#define ATTACH_JAVA_THREADS_H

#include "base/table.h"

struct java_frame {
    const char *method, *file;
    uint32_t line;
};

struct java_thread {
    uint32_t tid; /* in the JVM's own pid namespace */
    const char *name;
    size_t first_frame, depth; /* innermost first */
    uint64_t monitor;          /* that it waits to enter, or 0 */
    uint64_t released_monitor; /* that it has given up for Object.wait */
};

struct java_monitor {
    uint64_t address;
    uint32_t owner;
};

struct java_threads {
    TABLE(struct java_thread) threads;
    TABLE(struct java_monitor) monitors;
    ARRAY(struct java_frame) frames;
};

/* It cuts the text into pieces, and points into it. */
struct java_threads java_threads_parse(char *text);

/* NULL, or 0, if there is none. */
const struct java_thread *java_threads_find(const struct java_threads *java, uint32_t tid);
uint32_t java_threads_owner(const struct java_threads *java, uint64_t monitor);

void java_threads_free(struct java_threads *java);

#endif
