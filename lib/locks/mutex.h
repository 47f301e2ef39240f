/* What a glibc mutex shows of itself. Its layout is part of the ABI. */
#ifndef LOCKS_MUTEX_H
#define LOCKS_MUTEX_H

#include <pthread.h>
#include <stdbool.h>

#define PEEK(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

enum {
    MUTEX_TYPE = 3,
    MUTEX_ROBUST = 16,
    MUTEX_INHERITS_PRIORITY = 32,
    MUTEX_PROTECTS_PRIORITY = 64,
    MUTEX_SHARED = 128, /* as every robust one is */
};

static inline int mutex_kind(pthread_mutex_t *mutex)
{
    return PEEK(mutex->__data.__kind);
}

/* A priority ceiling is kept in the same word, above the state. */
static inline bool mutex_looks_free(pthread_mutex_t *mutex)
{
    return !(PEEK(mutex->__data.__lock) & (mutex_kind(mutex) & MUTEX_PROTECTS_PRIORITY ? 3 : ~0));
}

/* For its owner: whether it is held more than once. */
static inline bool mutex_is_nested(pthread_mutex_t *mutex)
{
    return (mutex_kind(mutex) & MUTEX_TYPE) == PTHREAD_MUTEX_RECURSIVE &&
           PEEK(mutex->__data.__count) > 1;
}

#endif
