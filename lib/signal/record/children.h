/* Remembers which programs this process has started, so that the reader can name those that ran
 * unsampled. Signal-safe, also in a vfork child. */
#ifndef RECORD_CHILDREN_H
#define RECORD_CHILDREN_H

#include <sys/types.h>

#include "format/records.h"

struct child;

/* Returns NULL if that program is waiting to be written already, or too many others are. */
struct child *children_note(pid_t pid, const char *path);

/* Takes a note back, for an exec that failed. `child` may be NULL. */
void children_retract(struct child *child);

/* The rest is for the drainer, with signals blocked. */

bool children_exist(void);

/* Asks /proc, unless there are notes: Go starts its children by raw system calls. */
void children_look_for_unnoted(void);

/* The next note, which lasts until the next call; or false. */
bool children_take(struct child_record *record);

/* The CPU time of all the children that the process has waited for. */
uint64_t children_cpu_ns(void);

#endif
