/* Where a thread's own stack lies. Asking calls malloc, and without memory the answer is empty. */
#ifndef LIFECYCLE_STACK_BOUNDS_H
#define LIFECYCLE_STACK_BOUNDS_H

#include <pthread.h>

#include "signal/base/memory.h"

struct address_range stack_bounds_of_caller(void);

/* Not for the process's first thread. */
struct address_range stack_bounds_of(pthread_t thread);

#endif
