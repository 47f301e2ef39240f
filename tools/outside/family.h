/* The first process and its descendants, as the kernel's events show them to come and go. */
#ifndef OUTSIDE_FAMILY_H
#define OUTSIDE_FAMILY_H

#include "outside/clocks.h"
#include "outside/image.h"

struct member {
    uint32_t pid;
    uint32_t threads;    /* that are alive */
    struct image *image; /* NULL before its first exec, or after its end */
};

struct member_thread {
    uint32_t tid;
    bool is_alive;
    uint32_t source; /* see perf_clocks_source; NOT_FOUND until it is known */
    char name[16];
};

struct family {
    struct image_context context;
    struct perf_clocks clocks;
    TABLE(struct member) members;
    TABLE(struct member_thread) threads;
    uint32_t first_pid;
    uint64_t first_ended_ns; /* or 0; its image is kept, to end the file */
    uint64_t sampled_ns, lost;
    bool was_throttled;
};

struct member *family_member(struct family *family, uint32_t pid);

/* For a thread that was there before the recording. Gives false if it is known already. */
bool family_add_thread(struct family *family, uint32_t pid, uint32_t tid);

/* The first argument is the family. */
void family_take(void *family, const struct event *event);

void family_flush(struct family *family, uint64_t time_ns);

/* Ends every image, that of the first process as given. */
void family_end(struct family *family, struct end_record first, uint64_t time_ns);

#endif
