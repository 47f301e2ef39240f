/* CPython carves its small objects from arenas that it maps itself, so malloc never sees them. */
#ifndef HEAP_PYMALLOC_H
#define HEAP_PYMALLOC_H

/* Stands in front of the object allocator, if the program started with CPython in it. */
void pymalloc_wrap(void);

#endif
