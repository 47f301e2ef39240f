/* The first process and its descendants, as the kernel's events show them to come and go. */
#ifndef OUTSIDE_FAMILY_H
#define OUTSIDE_FAMILY_H

#include "outside/clocks.h"
#include "outside/image.h"

struct member {
    uint32_t pid;
    uint32_t threads;    /* that are alive */
    struct image *image; /* NULL before its first exec, or after its end */
    uint64_t ended_ns;   /* or 0. The first and the last to end keep their images for a while. */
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
    uint32_t first_pid, first_parent_pid;
    size_t running;              /* processes */
    uint64_t forks;              /* so far, with the first exec */
    uint64_t accounted_ns, lost; /* the CPU time that images have; the records that none has */
    bool was_throttled;
};

struct member *family_member(struct family *family, uint32_t pid);

/* For a thread that was there before the recording. Gives false if it is known already. */
bool family_add_thread(struct family *family, uint32_t pid, uint32_t tid);

/* The first argument is the family. */
void family_take(void *family, const struct event *event);

/* The image that is given what belongs to all: the first process's while that is there. Or NULL. */
struct image *family_head(struct family *family);

/* Asks the kernel, since the news of an exit may have been dropped. */
bool family_is_running(const struct family *family);

void family_flush(struct family *family, uint64_t time_ns);

/* Those that no process has any more. */
void family_release_binaries(struct family *family);

/* Writes the last chunk of a process, at `time_ns` unless it has ended before. */
void family_end_process(struct family *family, uint32_t pid, struct end_record end,
                        uint64_t time_ns);

/* Does so for all that are left, and frees the family. */
void family_end(struct family *family, uint64_t time_ns);

#endif
