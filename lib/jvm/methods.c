#include "jvm/methods.h"

#include <stdatomic.h>

#include "jvm/jars.h"
#include "jvm/text.h"
#include "jvm/vm_structs.h"
#include "signal/state/methods.h"

/* Byte offsets, and two sizes. */
static struct {
    uintptr_t const_method;                                /* of a Method */
    uintptr_t pool, flags, code_size, name_index, to_code; /* of a ConstMethod */
    uintptr_t holder, to_entries;                          /* of a ConstantPool */
    uintptr_t class_name;                                  /* of a Klass */
    uintptr_t file_index;                                  /* of one of those two */
    uintptr_t length, body;                                /* of a Symbol */
} at;

static bool file_is_in_pool;
static const struct method_table *methods;
static _Atomic jmethodID landmarks[LANDMARK_COUNT];

bool java_methods_init(const struct method_table *table)
{
    const uintptr_t flags = vm_field("ConstMethod", "_flags");
    const uintptr_t file_index = vm_field("ConstantPool", "_source_file_name_index");

    methods = table;
    file_is_in_pool = file_index != VM_LACKS;
    at = (__typeof__(at)){
        .const_method = vm_field("Method", "_constMethod"),
        .pool = vm_field("ConstMethod", "_constants"),
        .flags = flags != VM_LACKS ? flags : vm_field("ConstMethod", "_flags._flags"),
        .code_size = vm_field("ConstMethod", "_code_size"),
        .name_index = vm_field("ConstMethod", "_name_index"),
        .to_code = vm_size("ConstMethod"),
        .holder = vm_field("ConstantPool", "_pool_holder"),
        .to_entries = vm_size("ConstantPool"),
        .class_name = vm_field("Klass", "_name"),
        .file_index =
            file_is_in_pool ? file_index : vm_field("InstanceKlass", "_source_file_name_index"),
        .length = vm_field("Symbol", "_length"),
        .body = vm_field("Symbol", "_body"),
    };
    return !memmem(&at, sizeof at, &(uintptr_t){VM_LACKS}, sizeof(uintptr_t));
}

static struct bytes text_of(uintptr_t symbol)
{
    return (struct bytes){(const void *)(symbol + at.body), VM_FIELD(uint16_t, symbol, at.length)};
}

static struct bytes text_in(uintptr_t pool, size_t index)
{
    return text_of(VM_FIELD(uintptr_t, pool, at.to_entries + index * sizeof(uintptr_t)));
}

/* The sign is in the lowest bit. */
static int32_t take_packed(const uint8_t **next)
{
    const uint32_t number = vm_take_packed(next);

    return (int32_t)(number >> 1 ^ -(number & 1));
}

/* The table follows the bytecode. Each entry steps the index and the line, mostly in one byte. */
static int64_t line_at(uintptr_t method, jint bytecode_index)
{
    enum { HAS_LINES = 1, ESCAPE = 0xff };
    const uint8_t *next =
        (const uint8_t *)(method + at.to_code + VM_FIELD(uint16_t, method, at.code_size));
    int64_t start = 0, line = 0, best_start = 0, best = 0;

    if (!(VM_FIELD(uint16_t, method, at.flags) & HAS_LINES))
        return 0;
    for (uint8_t step; (step = *next++) != 0;) {
        start += step == ESCAPE ? take_packed(&next) : step >> 3;
        line += step == ESCAPE ? take_packed(&next) : step & 7;
        /* An index of -1 is the method's entry. */
        if (start <= (bytecode_index < 0 ? 0 : bytecode_index) && start >= best_start) {
            best_start = start;
            best = line;
        }
    }
    return best;
}

/* A class that the JVM makes, such as a lambda's, has numbers in its name that differ from run to
 * run: "Main$$Lambda$1" in JDK 8, "Main$$Lambda$14+0x7f3a" in 17, and no count from 21. */
static struct bytes without_changing_numbers(struct bytes class)
{
    const char *const text = class.data;

    for (size_t i = 0; i + 1 < class.size; i++) {
        const size_t lambda = strlen("$$Lambda");
        const bool is_count =
            text[i] == '$' && i >= lambda && memcmp(&text[i - lambda], "$$Lambda", lambda) == 0;
        if ((is_count || text[i] == '+') && text[i + 1] >= '0' && text[i + 1] <= '9')
            return (struct bytes){text, i};
    }
    return class;
}

static void note_landmark(jmethodID id, struct bytes name)
{
    static const char *const names[LANDMARK_COUNT] = {
        [ENTERS_CONTINUATION] = "jdk.internal.vm.Continuation.enterSpecial",
        [BEGINS_CONTINUATION] = "jdk.internal.vm.Continuation.enter"};

    for (size_t i = 0; i < LANDMARK_COUNT; i++) {
        if (name.size == strlen(names[i]) && memcmp(name.data, names[i], name.size) == 0)
            landmarks[i] = id;
    }
}

/* As "java.util.List.of" in "java/util/List.java", which is its place in a source tree. A
 * dependency's file follows its jar: "guava-33.jar!/com/google/common/base/Joiner.java". */
static uint64_t read_frame(jmethodID id, uintptr_t method, jint bytecode_index)
{
    const uintptr_t pool = VM_FIELD(uintptr_t, method, at.pool);
    const uintptr_t holder = VM_FIELD(uintptr_t, pool, at.holder);
    const size_t file_index = VM_FIELD(uint16_t, file_is_in_pool ? pool : holder, at.file_index);
    const struct bytes class =
        without_changing_numbers(text_of(VM_FIELD(uintptr_t, holder, at.class_name)));
    char name_room[METHOD_NAME_BYTES], file_room[METHOD_FILE_BYTES];
    struct sink name = sink_over(name_room, sizeof name_room);
    struct sink file = sink_over(file_room, sizeof file_room);
    size_t package_size = 0;

    java_text_add(&name, class);
    for (size_t i = 0; i < name.size; i++) {
        if (name_room[i] == '/')
            name_room[i] = '.';
    }
    for (size_t i = 0; i < class.size; i++)
        package_size = ((const char *)class.data)[i] == '/' ? i + 1 : package_size;
    sink_byte(&name, '.');
    java_text_add(&name, text_in(pool, VM_FIELD(uint16_t, method, at.name_index)));
    const char *const jar = jars_dependency_of(class);
    if (jar) {
        sink_bytes(&file, bytes_of_text(jar));
        sink_bytes(&file, bytes_of_text("!/"));
    }
    if (file_index) {
        java_text_add(&file, (struct bytes){class.data, package_size});
        java_text_add(&file, text_in(pool, file_index));
    }
    note_landmark(id, sink_contents(&name));
    return methods->frame(
        &(struct method_record){.name = sink_contents(&name), .file = sink_contents(&file)},
        line_at(method, bytecode_index));
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash + word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* An id is never given to another class's method, but leads to new code after a redefinition. */
uint64_t java_frame(jmethodID id, jint bytecode_index)
{
    if (!id)
        return java_frame_named("[unknown Java method]");
    const uintptr_t method = VM_FIELD(uintptr_t, *(const uintptr_t *)id, at.const_method);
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
