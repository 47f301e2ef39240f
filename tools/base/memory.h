/* The reader's one arena and one growable array. Either is ready for use when it is all zeros.
 * Running out of memory ends the program with a message, so nothing here fails. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#define LENGTH(fixed_array) (sizeof(fixed_array) / sizeof *(fixed_array))

/* Zeroed memory, to be freed by the caller. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

void *reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));

/* A copy of `size` bytes with a terminator added, to be freed by the caller. */
char *copy_of(const void *data, size_t size);

/* Holds text that is all freed at once. */
struct arena {
    struct arena_block *newest;
    size_t left;
};

/* One or more zeroed bytes, with no alignment. */
char *arena_take(struct arena *arena, size_t size);

/* A copy of `size` bytes, with a terminator added. */
char *arena_copy(struct arena *arena, const void *data, size_t size);
void arena_free(struct arena *arena);

/* Growing an array moves its items: hold on to indexes, not pointers. */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

#define array_reserve(array, wanted)                                                               \
    ((array)->items =                                                                              \
         array_with_room((array)->items, &(array)->capacity, wanted, sizeof *(array)->items))

#define array_push(array, ...)                                                                     \
    (array_reserve(array, (array)->count + 1), (array)->items[(array)->count++] = (__VA_ARGS__))

#define array_sort(array, compare, context)                                                        \
    ((array)->count > 1                                                                            \
         ? qsort_r((array)->items, (array)->count, sizeof *(array)->items, compare, context)       \
         : (void)0)

#define array_free(array)                                                                          \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* Declares `item`, a pointer to each item in turn. */
#define FOR_EACH(item, array)                                                                      \
    for (__typeof__(*(array)->items) *(item) = (array)->items;                                     \
         (item) && (item) < (array)->items + (array)->count; (item)++)

/* -1, 0 or 1, for the comparisons that array_sort takes. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
    __attribute__((returns_nonnull));

static inline void *array_with_room(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    return items && wanted <= *capacity ? items : array_grow(items, capacity, wanted, item_size);
}

typedef ARRAY(const char *) text_array;
typedef ARRAY(unsigned) id_array;

#endif
