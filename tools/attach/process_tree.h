/* The first process and its descendants, as the kernel's events show them to come and go. */
#ifndef ATTACH_PROCESS_TREE_H
#define ATTACH_PROCESS_TREE_H

#include "attach/image.h"
#include "attach/perf/clocks.h"

struct tree_process {
    uint32_t pid;
    uint32_t threads;    /* that are alive */
    struct image *image; /* NULL before its first exec, or after its end */
    uint64_t ended_ns;   /* or 0. The first and the last to end keep their images for a while. */
};

struct tree_thread {
    uint32_t tid, pid;
    bool is_alive;
    uint32_t source; /* see perf_clocks_source; NOT_FOUND until it is known */
    char name[16];
};

struct process_tree {
    struct image_context context;
    struct perf_clocks clocks;
    TABLE(struct tree_process) processes;
    TABLE(struct tree_thread) threads;
    uint32_t first_pid, first_parent_pid;
    size_t running;              /* processes */
    uint64_t forks;              /* so far, with the first exec */
    uint64_t accounted_ns, lost; /* the CPU time that images have; the records that none has */
    uint64_t told_lost;          /* all that the rings have said were dropped */
    bool was_throttled;
};

struct tree_process *tree_process(struct process_tree *tree, uint32_t pid);

/* For a thread that was there before the recording. Gives false if it is known already. */
bool tree_add_thread(struct process_tree *tree, uint32_t pid, uint32_t tid);

const char *tree_thread_name(struct process_tree *tree, uint32_t tid);

/* For a process whose threads were not seen to exit one by one. */
void tree_note_exit(struct process_tree *tree, uint32_t pid, uint64_t time_ns);

/* The first argument is the tree. */
void tree_take(void *tree, const struct event *event);

/* The image that is given what belongs to all: the first process's while that is there. Or NULL. */
struct image *tree_head(struct process_tree *tree);

/* Asks the kernel, since the news of an exit may have been dropped. */
bool tree_is_running(const struct process_tree *tree);

void tree_flush(struct process_tree *tree, uint64_t time_ns);

/* Those that no process has any more. */
void tree_release_binaries(struct process_tree *tree);

/* Writes the last chunk of a process, at `time_ns` unless it has ended before. */
void tree_end_process(struct process_tree *tree, uint32_t pid, struct end_record end,
                      uint64_t time_ns);

/* Does so for all that are left, and frees the tree. */
void tree_end(struct process_tree *tree, uint64_t time_ns);

#endif
