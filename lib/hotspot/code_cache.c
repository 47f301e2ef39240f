#include "hotspot/code_cache.h"

enum { FREE_SEGMENT = 0xff, MOST_HEAPS = 8, MOST_HOPS = 1 << 12 };

static void find_heaps(struct code_cache *cache, const struct hotspot *vm)
{
    const uintptr_t only = hotspot_field(vm, "CodeCache", "_heap");
    const uintptr_t all = hotspot_field(vm, "CodeCache", "_heaps");
    const uintptr_t data = hotspot_field(vm, "GrowableArray<int>", "_data");
    const uintptr_t length = hotspot_either(hotspot_field(vm, "GrowableArrayBase", "_len"),
                                            hotspot_field(vm, "GenericGrowableArray", "_len"));

    if (only != VM_LACKS) {
        cache->heaps = only;
        cache->heap_count = 1;
    } else if ((all | data | length) != VM_LACKS) {
        cache->heaps = hotspot_word(hotspot_word(all) + data);
        cache->heap_count = HOTSPOT_READ(uint32_t, hotspot_word(all) + length);
    }
}

bool code_cache_open(struct code_cache *cache, const struct hotspot *vm)
{
    const uintptr_t code_offset = hotspot_field(vm, "CodeBlob", "_code_offset");

    *cache = (struct code_cache){
        .at.memory = hotspot_field(vm, "CodeHeap", "_memory"),
        .at.segment_map = hotspot_field(vm, "CodeHeap", "_segmap"),
        .at.log_segment_bytes = hotspot_field(vm, "CodeHeap", "_log2_segment_size"),
        .at.low = hotspot_field(vm, "VirtualSpace", "_low"),
        .at.high = hotspot_field(vm, "VirtualSpace", "_high"),
        .at.to_blob = hotspot_size(vm, "HeapBlock"),
        .at.name = hotspot_field(vm, "CodeBlob", "_name"),
        .at.code = hotspot_either(code_offset, hotspot_field(vm, "CodeBlob", "_code_begin")),
        .at.frame_size = hotspot_field(vm, "CodeBlob", "_frame_size"),
        .at.frame_complete = hotspot_field(vm, "CodeBlob", "_frame_complete_offset"),
        .code_is_offset = code_offset != VM_LACKS,
        .frame_complete_is_short =
            hotspot_field_is(vm, "CodeBlob", "_frame_complete_offset", "int16_t"),
    };
    if (!hotspot_lacks_any(&cache->at, sizeof cache->at) &&
        (cache->frame_complete_is_short ||
         hotspot_field_is(vm, "CodeBlob", "_frame_complete_offset", "int")))
        find_heaps(cache, vm);
    cache->heap_count = cache->heap_count <= MOST_HEAPS ? cache->heap_count : 0;
    return cache->heap_count > 0;
}

/* A heap's map has a byte for each segment: how far to go back towards the start of its block. */
static uintptr_t blob_in(const struct code_cache *cache, uintptr_t heap, uintptr_t address)
{
    const uintptr_t low = hotspot_word(heap + cache->at.memory + cache->at.low);

    if (address < low || address >= hotspot_word(heap + cache->at.memory + cache->at.high))
        return 0;
    const uintptr_t map = hotspot_word(heap + cache->at.segment_map + cache->at.low);
    const unsigned shift = HOTSPOT_READ(unsigned, heap + cache->at.log_segment_bytes) % 64;
    size_t segment = (address - low) >> shift;
    for (size_t back, hops = 0; (back = HOTSPOT_READ(uint8_t, map + segment)) > 0;
         segment -= back) {
        if (back == FREE_SEGMENT || back > segment || ++hops > MOST_HOPS)
            return 0;
    }
    return low + (segment << shift) + cache->at.to_blob;
}

struct blob code_cache_find(const struct code_cache *cache, uintptr_t address)
{
    uintptr_t blob = 0;

    for (uint32_t i = 0; i < cache->heap_count && !blob; i++)
        blob = blob_in(cache, hotspot_word(cache->heaps + i * sizeof(uintptr_t)), address);
    if (!blob)
        return (struct blob){0};
    const int frame_words = HOTSPOT_READ(int, blob + cache->at.frame_size);
    const uintptr_t name = hotspot_word(blob + cache->at.name), code = blob + cache->at.code;
    const bool is_native = hotspot_text_is(name, "native nmethod");
    return (struct blob){
        .address = blob,
        .name = name,
        .offset = address - (cache->code_is_offset ? blob + HOTSPOT_READ(uint32_t, code)
                                                   : hotspot_word(code)),
        .frame_complete = cache->frame_complete_is_short
                              ? HOTSPOT_READ(int16_t, blob + cache->at.frame_complete)
                              : HOTSPOT_READ(int, blob + cache->at.frame_complete),
        .frame_bytes = frame_words > 0 ? (uintptr_t)frame_words * sizeof(uintptr_t) : 0,
        .is_method = is_native || hotspot_text_is(name, "nmethod"),
        .is_native = is_native,
    };
}
