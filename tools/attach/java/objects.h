/* The loaded classes of another process's JVM, and the objects on its heap. The collector may be
 * moving an object as it is read, so a caller checks what it gets. */
#ifndef ATTACH_JAVA_OBJECTS_H
#define ATTACH_JAVA_OBJECTS_H

#include "hotspot/metadata.h"

struct java_heap {
    const struct metadata *metadata;
    struct {
        uintptr_t object_class;
        uintptr_t super, subclass, sibling; /* of a Klass */
        uintptr_t fields, pool, mirror;     /* of an InstanceKlass */
        uintptr_t builtin_symbols;
        uintptr_t base, shift; /* of compressed references */
    } at;
    bool is_compressed, is_colored, has_handle_to_mirror;
    uintptr_t header_bytes;
    uintptr_t string_value, string_coder; /* set by java_heap_learn_strings */
};

/* Returns false if the JVM does not describe all that is needed. */
bool java_heap_open(struct java_heap *heap, const struct metadata *metadata);

/* Calls `visit` for each loaded class, and gives roughly their number. */
size_t java_heap_visit_classes(const struct java_heap *heap,
                               void (*visit)(void *context, uintptr_t class, struct bytes name),
                               void *context);

/* The offset of a field in the objects of a class, or 0. It may be one that the JVM adds. */
uintptr_t java_field(const struct java_heap *heap, uintptr_t class, const char *name);

void java_heap_learn_strings(struct java_heap *heap, uintptr_t string_class);

/* These give an object, or 0; as they do for an object or a field that is 0. */
uintptr_t java_follow(const struct java_heap *heap, uintptr_t object, uintptr_t field);
uintptr_t java_root(const struct java_heap *heap, uintptr_t address, bool is_handle);
uintptr_t java_class_object(const struct java_heap *heap, uintptr_t class);

/* As much of a String as fits, in UTF-8, with a terminator. */
void java_string(const struct java_heap *heap, uintptr_t string, char *text, size_t room);

#endif
