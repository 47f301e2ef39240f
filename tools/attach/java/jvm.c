#include "attach/java/jvm.h"

#include <fcntl.h>
#include <unistd.h>

#include "attach/java/frames.h"
#include "attach/java/thread_records.h"
#include "attach/stacks/live_memory.h"
#include "base/proc.h"
#include "format/sink.h"
#include "settings/duration.h"
#include "signal/unwind/modules/exports.h"

/* A JVM that is starting has yet to make its interpreter, and to load the classes that we read. */
#define RETRY_NS (10 * NS_PER_MS)

struct jvm_reader {
    struct hotspot vm;
    struct metadata metadata;
    struct java_heap heap;
    struct method_names names;
    struct thread_records threads;
    struct java_walker walker;
    bool is_known, is_open, has_coarse_code;
    bool is_surveyed;
    unsigned tries;
    uint64_t tried_ns;
    struct phrase process_name;
};

void hotspot_copy(uintptr_t address, void *copy, size_t size)
{
    if (address < PAGE_BYTES || !live_memory_read(address, copy, size))
        memset(copy, 0, size);
}

void jvm_find(struct jvm *jvm, const struct address_space *space)
{
    uint64_t library = 0;

    FOR_EACH (region, &space->regions) {
        if (!region->binary || library)
            continue;
        const struct module module = walk_module_of(region);
        if (module_export(&module, "JNI_CreateJavaVM").low &&
            module_export(&module, "JVM_GetClassDeclaredMethods").low)
            library = region->start;
    }
    if (library != jvm->library)
        jvm_free(jvm);
    jvm->library = library;
}

static uintptr_t address_of(const void *library, const char *name)
{
    const struct module *module = library;
    const uintptr_t address = module_export(module, name).low;

    return address ? module->bias + address : 0;
}

static bool open_reader(struct jvm_reader *reader, const struct code_region *library)
{
    if (!library || !library->binary)
        return false;
    const struct module module = walk_module_of(library);
    if (!hotspot_open(&reader->vm, address_of, &module) ||
        !metadata_open(&reader->metadata, &reader->vm) ||
        !thread_records_open(&reader->threads, &reader->vm))
        return false;
    reader->is_known = true;
    method_names_open(&reader->names, &reader->metadata, &reader->heap);
    if (!java_walker_open(&reader->walker, &reader->names))
        return false;
    reader->is_surveyed = !java_heap_open(&reader->heap, &reader->metadata);
    return true;
}

static void learn_class(void *context, uintptr_t class, struct bytes name)
{
    struct jvm_reader *reader = context;

    if (bytes_spell(name, "java/lang/String"))
        java_heap_learn_strings(&reader->heap, class);
    if (bytes_spell(name, "java/lang/Thread"))
        reader->threads.name_field = java_field(&reader->heap, class, "name");
    method_names_learn_class(&reader->names, class, name);
}

/* Of the classes that we read, the JVM loads URL last. */
static void survey_classes(struct jvm_reader *reader)
{
    enum { MOST_TRIES = 50 };
    const uintptr_t *to_url = reader->names.to_url;

    java_heap_visit_classes(&reader->heap, learn_class, reader);
    reader->is_surveyed = to_url[LENGTH(reader->names.to_url) - 1] || reader->tries > MOST_TRIES;
    if (reader->is_surveyed)
        method_names_find_main_class(&reader->names);
}

/* Or the compilers record lines and inlining only at safepoints. A file is of the program that the
 * process ran when it was opened, so both are of the same one if the older still reads. */
static void ask_for_debug_information(struct jvm_reader *reader, uint32_t pid)
{
    const int file =
        open(phrase_of("/proc/%u/mem", proc_live_thread(pid)).text, O_WRONLY | O_CLOEXEC);
    const struct hotspot_flag flag = hotspot_flag(&reader->vm, "DebugNonSafepoints");

    reader->has_coarse_code = flag.is_default || !HOTSPOT_READ(uint8_t, flag.address);
    if (file < 0)
        return;
    if (flag.is_default && live_memory_still_reads(flag.address))
        (void)!pwrite(file, &(bool){true}, sizeof(bool), (off_t)flag.address);
    close(file);
}

bool jvm_prepare(struct jvm *jvm, const struct address_space *space, bool is_recording)
{
    if (!jvm->library)
        return false;
    if (!jvm->reader)
        jvm->reader = allocate(1, sizeof *jvm->reader);
    struct jvm_reader *reader = jvm->reader;
    const bool was_open = reader->is_open;
    const uint64_t now_ns = time_on(CLOCK_MONOTONIC);

    if (reader->is_surveyed || now_ns - reader->tried_ns < RETRY_NS * reader->tries)
        return false;
    reader->tried_ns = now_ns;
    reader->tries++;
    reader->process_name = proc_name(space->pid);
    reader->is_open = was_open || open_reader(reader, space_find(space, jvm->library));
    if (!reader->is_open)
        return false;
    if (!was_open && is_recording)
        ask_for_debug_information(reader, space->pid);
    if (!reader->is_surveyed)
        survey_classes(reader);
    jvm->lessons++;
    return true;
}

/* The kernel has the start of the name, or the process's where the JVM has not told it. */
static bool name_fits(const struct jvm_reader *reader, const char *kernels, const char *full)
{
    return *full && (strncmp(kernels, full, KERNEL_NAME_LENGTH) == 0 ||
                     strcmp(kernels, reader->process_name.text) == 0);
}

/* A name that does not fit is of an object that the collector has moved. ZGC leaves the reference
 * stale until its next cycle, so the last good name stands in. */
static void read_name(struct jvm_reader *reader, uint32_t tid, uintptr_t thread,
                      char name[static THREAD_NAME_BYTES])
{
    char *last = thread_records_last_name(&reader->threads, tid);
    char full[THREAD_NAME_BYTES] = "";

    if (reader->threads.name_field)
        java_string(&reader->heap, thread_record_name(&reader->threads, &reader->heap, thread),
                    full, sizeof full);
    if (name_fits(reader, name, full))
        memcpy(last, full, sizeof full);
    if (name_fits(reader, name, last))
        memcpy(name, last, THREAD_NAME_BYTES);
}

/* The walk of native frames may have gone astray, or have ended before it came to Java's. */
static enum java_walk walk_from_anchor(struct jvm_reader *reader, uintptr_t anchor,
                                       const struct walked_stack *native)
{
    const uintptr_t sp = java_anchor_sp(&reader->walker, anchor);
    struct trace *trace = native->trace;
    uint32_t depth = 0;

    while (depth < trace->depth && (depth == 0 || native->stack_pointers[depth] < sp))
        depth++;
    trace->depth = depth;
    return sp ? java_walk_from_anchor(&reader->walker, anchor, trace) : JAVA_WALK_FAILED;
}

bool jvm_walk(struct jvm *jvm, struct address_space *space, uint32_t tid,
              const struct registers *registers, struct walked_stack *stack,
              char name[static THREAD_NAME_BYTES])
{
    struct jvm_reader *reader = jvm->reader;
    struct registers generated;
    enum java_walk result = JAVA_WALK_FAILED;

    if (!reader || !reader->is_open)
        return false;
    *stack = walk_live(space, registers, &generated);
    struct trace *trace = stack->trace;
    if (!(stack->flags & SAMPLE_TRUNCATED) || !registers->known)
        return true;
    const uintptr_t thread = thread_records_find(&reader->threads, tid);
    const uintptr_t anchor = thread_record_anchor(&reader->threads, thread);
    const bool has_anchor = thread && java_anchor_sp(&reader->walker, anchor);

    if (has_anchor && trace->depth > 0)
        result = walk_from_anchor(reader, anchor, stack);
    if (result == JAVA_WALK_FAILED && trace->has_generated_code)
        result = java_walk_from_code(&reader->walker, &generated, trace->depth == 0, trace);
    if (thread)
        read_name(reader, tid, thread, name);
    if (result == JAVA_WALK_FAILED && !thread)
        return false;
    stack->depth = trace->depth;
    stack->flags = result == JAVA_WALK_COMPLETE    ? 0
                   : result == JAVA_WALK_TRUNCATED ? SAMPLE_TRUNCATED
                                                   : SAMPLE_TRUNCATED | SAMPLE_UNWALKED;
    return true;
}

bool jvm_is_unknown(const struct jvm *jvm)
{
    return jvm->reader && !jvm->reader->is_open && !jvm->reader->is_known;
}

bool jvm_has_coarse_code(const struct jvm *jvm)
{
    return jvm->reader && jvm->reader->has_coarse_code;
}

void jvm_free(struct jvm *jvm)
{
    if (jvm->reader) {
        java_walker_free(&jvm->reader->walker);
        thread_records_free(&jvm->reader->threads);
        method_names_free(&jvm->reader->names);
    }
    free(jvm->reader);
    *jvm = (struct jvm){0};
}
