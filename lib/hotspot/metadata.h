/* The names and lines of Java methods, read from HotSpot's class metadata. A method must be on a
 * stack, so that it cannot be unloaded meanwhile. */
#ifndef HOTSPOT_METADATA_H
#define HOTSPOT_METADATA_H

#include "hotspot/structs.h"
#include "signal/state/methods.h"

struct metadata {
    const struct hotspot *vm;
    struct {
        uintptr_t const_method;                                /* of a Method */
        uintptr_t pool, flags, code_size, name_index, to_code; /* of a ConstMethod */
        uintptr_t holder, to_entries;                          /* of a ConstantPool */
        uintptr_t class_name;                                  /* of a Klass */
        uintptr_t file_index;                                  /* of one of those two */
        uintptr_t length, body;                                /* of a Symbol */
    } at;                                                      /* byte offsets, and two sizes */
    bool file_is_in_pool;
};

/* Returns false if the JVM does not describe all that is needed. */
bool metadata_open(struct metadata *metadata, const struct hotspot *vm);

/* The part of a Method that a redefinition of its class replaces. The rest take that as `method`.
 */
static inline uintptr_t metadata_const_method(const struct metadata *metadata, uintptr_t method)
{
    return hotspot_word(method + metadata->at.const_method);
}

/* Its Klass. */
uintptr_t metadata_class_of(const struct metadata *metadata, uintptr_t method);

/* As "java/util/List". These two give as much as there is room for. */
struct bytes metadata_class_name(const struct metadata *metadata, uintptr_t class,
                                 char room[static METHOD_NAME_BYTES]);
struct bytes metadata_symbol(const struct metadata *metadata, uintptr_t symbol,
                             char room[static METHOD_NAME_BYTES]);

/* The Symbol at that place in a ConstantPool. */
uintptr_t metadata_pool_entry(const struct metadata *metadata, uintptr_t pool, size_t index);

struct method_text {
    char name[METHOD_NAME_BYTES], file[METHOD_FILE_BYTES];
};

/* As "java.util.List.of" in "java/util/List.java", which is its place in a source tree. With a
 * `jar`, which may be NULL, the file is as "guava-33.jar!/com/google/common/base/Joiner.java". The
 * name is empty if this is no method. */
struct method_record metadata_describe(const struct metadata *metadata, uintptr_t method,
                                       const char *jar, struct method_text *room);

/* Or 0. An index of -1 is the method's entry. */
int64_t metadata_line(const struct metadata *metadata, uintptr_t method, int32_t bytecode_index);

#endif
