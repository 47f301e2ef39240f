/* What runs that want the same file can learn of each other. These are advisory locks far past the
 * file's end, which the kernel drops however a process dies. Where a file system has no locks,
 * every run seems to be alone. Signal-safe. */
#ifndef RECORD_FILE_LOCKS_H
#define RECORD_FILE_LOCKS_H

#include <stdbool.h>
#include <stdint.h>

/* Lets one run at a time decide what becomes of the file. Waits a few seconds at most. */
void file_lock_enter(int file);
void file_lock_leave(int file);

/* Says that a run writes the file, for as long as any process has this descriptor or a copy. */
void file_lock_mark_writer(int file, uint32_t run);

/* Whether one does through another descriptor. If so, sets `run`. */
bool file_lock_find_writer(int file, uint32_t *run);

/* Says that a job has just started, for as long as this process lives and closes no descriptor of
 * the file. Its children do not count: a daemon that is left behind is no part of the next run. */
void file_lock_mark_start(int file, uint32_t job);

/* Whether a process has said so within the last few seconds. */
bool file_lock_find_start(int file, uint32_t job);

#endif
