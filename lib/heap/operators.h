/* C++'s new and delete, and the calls that are like delete. The standard library's call malloc and
 * free, but jemalloc and tcmalloc have their own. */
#ifndef HEAP_OPERATORS_H
#define HEAP_OPERATORS_H

/* Once, before any dlopen. `allocator` is an address in the library that has the next malloc. */
void operators_find_next(const void *allocator);

#endif
