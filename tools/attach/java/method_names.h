/* The profile's frames for the methods of another process's JVM. */
#ifndef ATTACH_JAVA_METHOD_NAMES_H
#define ATTACH_JAVA_METHOD_NAMES_H

#include "attach/java/objects.h"
#include "base/table.h"
#include "hotspot/jar_names.h"

struct class_jar {
    uint64_t class_hash; /* of its name */
    const char *jar;
};

struct method_names {
    const struct metadata *metadata;
    const struct java_heap *heap;
    uint64_t salt;                    /* of this JVM's keys in the cache that all share */
    uintptr_t collector, collections; /* the static field, and its count of collections */
    uintptr_t to_url[4];              /* the fields from a Class to the path of its URL; or zeros */
    char command[1024];               /* sun.java.command */
    char main_jar[JAR_NAME_BYTES];    /* that has the main class */
    bool is_main_jar_final;
    TABLE(struct class_jar) jars;
    struct text_pool jar_names;
};

void method_names_open(struct method_names *names, const struct metadata *metadata,
                       const struct java_heap *heap);

/* For each loaded class. */
void method_names_learn_class(struct method_names *names, uintptr_t class, struct bytes name);

/* After that, and with no thread paused. The first frame from a jar does it again if need be. */
void method_names_find_main_class(struct method_names *names);

/* Gives 0 if that is no Method. */
uint64_t method_names_frame(struct method_names *names, uintptr_t method, int32_t bytecode_index);

/* A frame that stands for something other than a method. */
uint64_t method_names_mark(const char *name);

void method_names_free(struct method_names *names);

#endif
