#include "jvm/methods.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "format/sink.h"

enum { ARENA_BYTES = 1 << 30, ALIGNMENT = 8, FIRST_SLOTS = 1 << 15 };

struct line {
    uint16_t start; /* a bytecode index */
    uint16_t number;
};

/* A method's id is its place in the arena, which never moves or shrinks. Its name follows the
 * lines. */
struct method {
    jmethodID jvm_id;
    const char *file;
    uint32_t line_count;
    struct line lines[];
};

/* A table that has been outgrown stays, since a handler may still be reading it. */
struct table {
    size_t slot_count;
    size_t used;
    const struct method *_Atomic slots[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sink arena;
static struct table *_Atomic table;
static const struct method *unknown, *between_methods;

static void *take(size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > arena.capacity - arena.size)
        return NULL;
    arena.size += size;
    return arena.data + arena.size - size;
}

static struct method *make_method(const char *class, const char *name, size_t line_count)
{
    const size_t text_size = strlen(class) + strlen(name) + 1;
    struct method *method = take(sizeof *method + line_count * sizeof(struct line) + text_size);

    if (method) {
        *method = (struct method){.file = "", .line_count = (uint32_t)line_count};
        stpcpy(stpcpy((char *)&method->lines[line_count], class), name);
    }
    return method;
}

static size_t slot_of(const struct table *in, jmethodID jvm_id)
{
    size_t slot = (size_t)((uintptr_t)jvm_id * UINT64_C(0x9e3779b97f4a7c15) >> 32);

    for (;; slot++) {
        const struct method *method = in->slots[slot & (in->slot_count - 1)];
        if (!method || method->jvm_id == jvm_id)
            return slot & (in->slot_count - 1);
    }
}

static bool make_room(void)
{
    const struct table *old = table;

    if (old && 2 * old->used < old->slot_count)
        return true;
    const size_t slot_count = old ? 2 * old->slot_count : FIRST_SLOTS;
    struct table *larger = take(sizeof *larger + slot_count * sizeof(void *));
    if (!larger)
        return false;
    larger->slot_count = slot_count;
    larger->used = old ? old->used : 0;
    for (size_t slot = 0; old && slot < old->slot_count; slot++) {
        const struct method *method = old->slots[slot];
        if (method)
            larger->slots[slot_of(larger, method->jvm_id)] = method;
    }
    table = larger;
    return true;
}

bool methods_init(void)
{
    void *memory = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (memory == MAP_FAILED)
        return false;
    arena = sink_over(memory, ARENA_BYTES);
    take(1); /* no method has the id 0 */
    unknown = make_method("", "[unknown Java method]", 0);
    between_methods = make_method("", "[JVM call or stub]", 0);
    return make_room();
}

/* "Ljava/util/List;" becomes "java.util.List.", ready for a method's name. A hidden class, such as
 * a lambda's, loses the address after its dot, which differs from run to run. */
static const char *prefix_of(char *signature)
{
    char *end = signature + strcspn(signature, ".;");

    for (char *letter = signature; letter < end; letter++) {
        if (*letter == '/')
            *letter = '.';
    }
    if (*end)
        stpcpy(end, ".");
    return signature + 1;
}

static void add_method(jvmtiEnv *jvmti, jmethodID jvm_id, const char *prefix, const char *file)
{
    jvmtiLineNumberEntry *lines = NULL;
    jint line_count = 0;
    char *name = NULL;

    if ((*jvmti)->GetMethodName(jvmti, jvm_id, &name, NULL, NULL) != JVMTI_ERROR_NONE)
        return;
    if ((*jvmti)->GetLineNumberTable(jvmti, jvm_id, &line_count, &lines) != JVMTI_ERROR_NONE)
        line_count = 0;

    pthread_mutex_lock(&lock);
    struct method *method = make_room() ? make_method(prefix, name, (size_t)line_count) : NULL;
    if (method) {
        method->jvm_id = jvm_id;
        method->file = file;
        for (jint i = 0; i < line_count; i++)
            method->lines[i] =
                (struct line){(uint16_t)lines[i].start_location, (uint16_t)lines[i].line_number};
        table->slots[slot_of(table, jvm_id)] = method;
        table->used++;
    }
    pthread_mutex_unlock(&lock);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)lines);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
}

/* As "java/util/List.java": where it is below the top of a source tree. */
static const char *keep_source_path(jvmtiEnv *jvmti, jclass class, const char *signature)
{
    const char *slash = strrchr(signature, '/');
    const size_t package_size = slash ? (size_t)(slash - signature) : 0;
    char *file = NULL;

    if ((*jvmti)->GetSourceFileName(jvmti, class, &file) != JVMTI_ERROR_NONE)
        return "";
    pthread_mutex_lock(&lock);
    char *path = take(package_size + strlen(file) + 1);
    pthread_mutex_unlock(&lock);
    if (path)
        stpcpy(mempcpy(path, signature + 1, package_size), file);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)file);
    return path ? path : "";
}

void methods_add_class(jvmtiEnv *jvmti, jclass class)
{
    jmethodID *methods = NULL;
    char *signature = NULL;
    jint count = 0;

    if ((*jvmti)->GetClassMethods(jvmti, class, &count, &methods) == JVMTI_ERROR_NONE &&
        count > 0 &&
        (*jvmti)->GetClassSignature(jvmti, class, &signature, NULL) == JVMTI_ERROR_NONE) {
        const char *file = keep_source_path(jvmti, class, signature);
        const char *prefix = prefix_of(signature);
        for (jint i = 0; i < count; i++)
            add_method(jvmti, methods[i], prefix, file);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)methods);
}

static uint64_t frame_in(const struct method *method, uint32_t line)
{
    const uint64_t id = (uint64_t)((const uint8_t *)method - arena.data) / ALIGNMENT;

    return frame_at(MODULE_MANAGED, id << FRAME_LINE_BITS | line);
}

uint64_t methods_frame(jmethodID jvm_id, jint bytecode_index)
{
    const struct table *in = table;
    const struct method *method = in->slots[slot_of(in, jvm_id)];
    struct line best = {0};

    if (!method || method->jvm_id != jvm_id)
        return frame_in(unknown, 0);
    for (const struct line *line = method->lines; line < method->lines + method->line_count;
         line++) {
        /* An index of -1 is the method's entry. */
        if (line->start <= (bytecode_index < 0 ? 0 : bytecode_index) && line->start >= best.start)
            best = *line;
    }
    return frame_in(method, best.number);
}

uint64_t methods_frame_between_methods(void)
{
    return frame_in(between_methods, 0);
}

struct method_record methods_describe(uint32_t id)
{
    const struct method *method = (const struct method *)(arena.data + (size_t)id * ALIGNMENT);

    return (struct method_record){
        .id = id,
        .name = bytes_of_text((const char *)&method->lines[method->line_count]),
        .file = bytes_of_text(method->file),
    };
}
