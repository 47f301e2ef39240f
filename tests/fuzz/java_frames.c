/* The memory of another process's JVM. Every address leads somewhere in the input, and the layout
 * is made up, with the version and its variants in the first byte. */
#include "attach/java/frames.h"
#include "fuzz/support/target.h"

static struct bytes memory;

void hotspot_copy(uintptr_t address, void *copy, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)copy)[i] = ((const uint8_t *)memory.data)[(address + i) % memory.size];
}

static void number_words(void *offsets, size_t size)
{
    for (size_t i = 0; i < size / sizeof(uintptr_t); i++)
        ((uintptr_t *)offsets)[i] = (i + 1) * sizeof(uintptr_t);
}

static void walk(struct method_names *names, uint8_t variant)
{
    static struct trace trace;
    struct registers registers;
    struct java_walker walker = {
        .names = names,
        .code_cache = {.code_is_offset = variant & 4, .heaps = 8, .heap_count = 2},
        .scopes = {names->metadata->vm, 0, 4, 16, 24, 28, variant & 8 ? 32 : VM_LACKS, 40, 48, 56,
                   60, variant & 16 ? 64 : VM_LACKS, 72, true},
        .interpreter = 0x1000,
        .interpreter_bytes = 0x1000,
        .call_stub_return = 0x100};

    number_words(&walker.at, sizeof walker.at);
    number_words(&walker.code_cache.at, sizeof walker.code_cache.at);
    hotspot_copy(0, &registers, sizeof registers);
    for (int way = 0; way < 3; way++) {
        trace.depth = 0;
        const enum java_walk result = way < 2
                                          ? java_walk_from_code(&walker, &registers, way, &trace)
                                          : java_walk_from_anchor(&walker, 0, &trace);
        if (trace.depth > (result == JAVA_WALK_FAILED ? 0 : STACK_MAX_FRAMES))
            abort();
    }
    java_walker_free(&walker);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const int versions[] = {8, 17, 21, 25};
    static uint64_t salt;

    if (size == 0)
        return 0;
    const struct hotspot vm = {.version = versions[data[0] % LENGTH(versions)]};
    struct metadata metadata = {.vm = &vm};
    struct java_heap heap = {.metadata = &metadata,
                             .is_compressed = data[0] & 32,
                             .is_colored = data[0] & 64,
                             .header_bytes = 12};
    struct method_names names = {&metadata, &heap, ++salt, .to_url = {8, 8, 8, 8}};
    char text[THREAD_NAME_BYTES];

    memory = (struct bytes){data, size};
    number_words(&metadata.at, sizeof metadata.at);
    number_words(&heap.at, sizeof heap.at);
    java_heap_learn_strings(&heap, 0);
    heap.string_value |= 8;
    java_string(&heap, 8, text, sizeof text);
    walk(&names, data[0]);
    method_names_free(&names);
    return 0;
}
