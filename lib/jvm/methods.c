#include "jvm/methods.h"

#include <stdatomic.h>

#include "format/hash.h"
#include "format/sink.h"
#include "hotspot/metadata.h"
#include "jvm/jars.h"
#include "jvm/vm_structs.h"

static struct metadata metadata;
static const struct method_table *methods;
static _Atomic jmethodID landmarks[LANDMARK_COUNT];

bool java_methods_init(const struct method_table *table)
{
    methods = table;
    return metadata_open(&metadata, &own_vm);
}

static void note_landmark(jmethodID id, struct bytes name)
{
    static const char *const names[LANDMARK_COUNT] = {
        [ENTERS_CONTINUATION] = "jdk.internal.vm.Continuation.enterSpecial",
        [BEGINS_CONTINUATION] = "jdk.internal.vm.Continuation.enter"};

    for (size_t i = 0; i < LANDMARK_COUNT; i++) {
        if (bytes_spell(name, names[i]))
            landmarks[i] = id;
    }
}

static uint64_t read_frame(jmethodID id, uintptr_t method, jint bytecode_index)
{
    struct method_text room;
    const char *const jar = jars_dependency_of(
        metadata_class_name(&metadata, metadata_class_of(&metadata, method), room.name));
    const struct method_record record = metadata_describe(&metadata, method, jar, &room);

    note_landmark(id, record.name);
    return methods->frame(&record, metadata_line(&metadata, method, bytecode_index));
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash + word) * GOLDEN_RATIO;
    return hash ^ hash >> 32;
}

/* An id is never given to another class's method, but leads to new code after a redefinition. */
uint64_t java_frame(jmethodID id, jint bytecode_index)
{
    if (!id)
        return java_frame_named("[unknown Java method]");
    const uintptr_t method = metadata_const_method(&metadata, *(const uintptr_t *)id);
    const uint64_t key = mix(mix(mix(0, (uintptr_t)id), method), (uint32_t)bytecode_index);
    uint64_t frame = methods->cache_get(key);

    if (!frame) {
        frame = read_frame(id, method, bytecode_index);
        methods->cache_put(key, frame);
    }
    return frame;
}

uint64_t java_frame_named(const char *name)
{
    return methods->frame(&(struct method_record){.name = bytes_of_text(name)}, 0);
}

jmethodID java_landmark(enum landmark landmark)
{
    return landmarks[landmark];
}
