#include "jvm/methods.h"

#include <ctype.h>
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
static const struct method *unknown, *between_methods, *virtual_thread;
static _Atomic jmethodID landmarks[LANDMARK_COUNT];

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
    virtual_thread = make_method("", "[virtual thread]", 0);
    return make_room();
}

/* A class that the JVM makes, such as a lambda's, has numbers in its name that differ from run to
 * run: "LMain$$Lambda$1/8346;" in JDK 8, "LMain$$Lambda$14.0x7f3a;" in 17, and no count from 21. */
static void cut_changing_numbers(char *signature)
{
    const char *last_part = strrchr(signature, '/');
    char *lambda = strstr(signature, "$$Lambda$");

    if (lambda && isdigit((uint8_t)lambda[strlen("$$Lambda$")]))
        stpcpy(lambda, "$$Lambda;");
    else if (strchr(signature, '.'))
        stpcpy(strchr(signature, '.'), ";");
    else if (last_part && isdigit((uint8_t)last_part[1]))
        stpcpy(signature + (last_part - signature), ";");
}

/* "Ljava/util/List;" becomes "java.util.List.", ready for a method's name. */
static const char *prefix_of(char *signature)
{
    for (char *letter = signature; (letter = strpbrk(letter, "/;"));)
        *letter = '.';
    return signature + 1;
}

static void note_landmark(jmethodID jvm_id, const char *prefix, const char *name)
{
    static const char *const names[LANDMARK_COUNT] = {
        [ENTERS_CONTINUATION] = "enterSpecial", [BEGINS_CONTINUATION] = "enter"};

    if (strcmp(prefix, "jdk.internal.vm.Continuation.") != 0)
        return;
    for (size_t i = 0; i < LANDMARK_COUNT; i++) {
        if (strcmp(name, names[i]) == 0)
            landmarks[i] = jvm_id;
    }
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
    note_landmark(jvm_id, prefix, name);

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
        cut_changing_numbers(signature);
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

uint64_t methods_frame_of_virtual_thread(void)
{
    return frame_in(virtual_thread, 0);
}

jmethodID methods_landmark(enum landmark landmark)
{
    return landmarks[landmark];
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
