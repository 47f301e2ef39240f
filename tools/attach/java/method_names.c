#include "attach/java/method_names.h"

#include "format/sink.h"
#include "signal/base/intern.h"

void method_names_open(struct method_names *names, const struct metadata *metadata,
                       const struct java_heap *heap)
{
    static uint64_t opened;
    const uintptr_t command = hotspot_field(metadata->vm, "Arguments", "_java_command");

    method_names_free(names);
    *names = (struct method_names){
        .metadata = metadata,
        .heap = heap,
        .salt = ++opened,
        .collector = hotspot_field(metadata->vm, "Universe", "_collectedHeap"),
        .collections = hotspot_field(metadata->vm, "CollectedHeap", "_total_collections"),
    };
    for (size_t i = 0; i < sizeof names->command - 1 && (i == 0 || names->command[i - 1]); i++)
        names->command[i] = HOTSPOT_READ(char, hotspot_word(command) + i);
}

void method_names_learn_class(struct method_names *names, uintptr_t class, struct bytes name)
{
    static const struct {
        const char *class, *field;
        size_t step;
    } way[] = {
        {"java/lang/Class", "protection_domain", 0}, /* which the JVM adds, until JDK 24 */
        {"java/lang/Class", "protectionDomain", 0},
        {"java/security/ProtectionDomain", "codesource", 1},
        {"java/security/CodeSource", "location", 2},
        {"java/net/URL", "file", 3},
    };

    for (size_t i = 0; i < LENGTH(way); i++) {
        if (!names->to_url[way[i].step] && bytes_spell(name, way[i].class))
            names->to_url[way[i].step] = java_field(names->heap, class, way[i].field);
    }
}

static const char *read_jar(const struct method_names *names, uintptr_t class,
                            char room[static JAR_NAME_BYTES])
{
    uintptr_t object = names->to_url[0] ? java_class_object(names->heap, class) : 0;
    char url[METHOD_FILE_BYTES];

    for (size_t i = 0; i < LENGTH(names->to_url); i++)
        object = java_follow(names->heap, object, names->to_url[i]);
    if (!object)
        return NULL;
    java_string(names->heap, object, url, sizeof url);
    return jar_name_of(url, room);
}

static void take_if_main(void *context, uintptr_t class, struct bytes name)
{
    struct method_names *names = context;

    if (name.size > 0 && java_command_has_class(names->command, name)) {
        read_jar(names, class, names->main_jar);
        names->is_main_jar_final = true;
    }
}

void method_names_find_main_class(struct method_names *names)
{
    enum { CLASSES_BEFORE_MAIN = 3000 }; /* at the most, but for those of Java agents */

    if (java_heap_visit_classes(names->heap, take_if_main, names) > CLASSES_BEFORE_MAIN)
        names->is_main_jar_final = true;
}

/* The answer is kept, so that a read that the collector spoils does not make two functions of one.
 */
static const char *dependency_of(struct method_names *names, uintptr_t class)
{
    char name_room[METHOD_NAME_BYTES], jar_room[JAR_NAME_BYTES];
    struct class_jar entry = {
        intern_hash(0, metadata_class_name(names->metadata, class, name_room)), NULL};
    const uint32_t id = table_find(&names->jars, &entry, class_hash);
    const char *jar =
        id == NOT_FOUND ? read_jar(names, class, jar_room) : names->jars.items[id].jar;

    if (jar && id == NOT_FOUND) {
        if (!names->is_main_jar_final)
            method_names_find_main_class(names);
        names->is_main_jar_final = true;
        jar = entry.jar = pool_intern(&names->jar_names, bytes_of_text(jar));
        table_intern(&names->jars, &entry, class_hash);
    }
    return jar && strcmp(jar, names->main_jar) != 0 && !java_command_has_jar(names->command, jar)
               ? jar
               : NULL;
}

/* A method that is on a stack now can be unloaded, and its address used again, only by a collection
 * that has yet to begin. */
uint64_t method_names_frame(struct method_names *names, uintptr_t method, int32_t bytecode_index)
{
    const uintptr_t code = metadata_const_method(names->metadata, method);
    const uint64_t identity[] = {
        method, code, (uint32_t)bytecode_index,
        HOTSPOT_READ(uint32_t, hotspot_word(names->collector) + names->collections)};
    const uint64_t key = intern_hash(names->salt, (struct bytes){identity, sizeof identity});
    uint64_t frame = methods_cache_get(key);
    struct method_text room;

    if (frame || !code)
        return frame;
    const struct method_record record =
        metadata_describe(names->metadata, code,
                          dependency_of(names, metadata_class_of(names->metadata, code)), &room);
    if (record.name.size == 0)
        return 0;
    frame = methods_frame(&record, metadata_line(names->metadata, code, bytecode_index));
    methods_cache_put(key, frame);
    return frame;
}

uint64_t method_names_mark(const char *name)
{
    return methods_frame(
        &(struct method_record){.name = bytes_of_text(name), .language = LANGUAGE_JVM}, 0);
}

void method_names_free(struct method_names *names)
{
    table_free(&names->jars);
    pool_free(&names->jar_names);
}
