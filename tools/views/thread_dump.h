/* What `sampler dump` prints. docs/outside.md has the fields. */
#ifndef VIEWS_THREAD_DUMP_H
#define VIEWS_THREAD_DUMP_H

#include "analysis/thread_dump.h"
#include "base/text.h"

void print_thread_dump(const struct thread_dump *dump);
void print_thread_dump_json(const struct thread_dump *dump);

/* "2 threads waited in take > pthread_mutex_lock", for the first groups; empty if none waits. */
struct phrase thread_dump_waits(const struct thread_dump *dump);

#endif
