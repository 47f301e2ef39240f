/* The Mutex and RwLock of Rust's standard library, from 1.62. They are inlined into the program,
 * and show themselves only when they sleep or wake a sleeper, through libc's syscall(). */
#ifndef LOCKS_RUST_H
#define LOCKS_RUST_H

#include "signal/sample/lock_hooks.h"

/* As struct lock_hooks' `futex`. */
long rust_futex(system_call *call, long word, long operation, long value, long timeout, long other,
                long bits);

#endif
