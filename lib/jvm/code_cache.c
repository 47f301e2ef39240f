#include "jvm/code_cache.h"

#include <string.h>

#include "jvm/vm_structs.h"

enum { NEVER_COMPLETE = -1, FREE_SEGMENT = 0xff };

/* Byte offsets, and a size. */
static struct {
    uintptr_t memory, segment_map, log_segment_bytes; /* of a CodeHeap */
    uintptr_t low, high;                              /* of a VirtualSpace */
    uintptr_t to_blob;                                /* of a HeapBlock */
    uintptr_t name, code, frame_size, frame_complete; /* of a CodeBlob */
} at;

static bool code_is_offset, frame_complete_is_short;
static const uintptr_t *heaps;
static int heap_count;

static void find_heaps(void)
{
    const uintptr_t only = vm_field("CodeCache", "_heap"), all = vm_field("CodeCache", "_heaps");
    const uintptr_t data = vm_field("GrowableArray<int>", "_data");
    uintptr_t length = vm_field("GrowableArrayBase", "_len");

    if (length == VM_LACKS)
        length = vm_field("GenericGrowableArray", "_len");
    if (only != VM_LACKS) {
        heaps = (const uintptr_t *)only;
        heap_count = 1;
    } else if ((all | data | length) != VM_LACKS) {
        heaps = VM_FIELD(uintptr_t *, VM_FIELD(uintptr_t, all, 0), data);
        heap_count = VM_FIELD(int, VM_FIELD(uintptr_t, all, 0), length);
    }
}

void code_cache_init(void)
{
    const uintptr_t code_offset = vm_field("CodeBlob", "_code_offset");

    code_is_offset = code_offset != VM_LACKS;
    frame_complete_is_short = vm_field_is("CodeBlob", "_frame_complete_offset", "int16_t");
    at = (__typeof__(at)){
        .memory = vm_field("CodeHeap", "_memory"),
        .segment_map = vm_field("CodeHeap", "_segmap"),
        .log_segment_bytes = vm_field("CodeHeap", "_log2_segment_size"),
        .low = vm_field("VirtualSpace", "_low"),
        .high = vm_field("VirtualSpace", "_high"),
        .to_blob = vm_size("HeapBlock"),
        .name = vm_field("CodeBlob", "_name"),
        .code = code_is_offset ? code_offset : vm_field("CodeBlob", "_code_begin"),
        .frame_size = vm_field("CodeBlob", "_frame_size"),
        .frame_complete = vm_field("CodeBlob", "_frame_complete_offset"),
    };
    if (!memmem(&at, sizeof at, &(uintptr_t){VM_LACKS}, sizeof(uintptr_t)) &&
        (frame_complete_is_short || vm_field_is("CodeBlob", "_frame_complete_offset", "int")))
        find_heaps();
}

/* A heap's map has a byte for each segment: how far to go back towards the start of its block. */
static uintptr_t blob_in(uintptr_t heap, uintptr_t address)
{
    const uintptr_t low = VM_FIELD(uintptr_t, heap + at.memory, at.low);
    const uint8_t *const map = VM_FIELD(uint8_t *, heap + at.segment_map, at.low);
    const int shift = VM_FIELD(int, heap, at.log_segment_bytes);
    size_t segment = (address - low) >> shift;

    if (address < low || address >= VM_FIELD(uintptr_t, heap + at.memory, at.high))
        return 0;
    for (; map[segment] > 0; segment -= map[segment]) {
        if (map[segment] == FREE_SEGMENT || map[segment] > segment)
            return 0;
    }
    return low + (segment << shift) + at.to_blob;
}

struct blob code_cache_find(uintptr_t address)
{
    uintptr_t blob = 0;

    for (int i = 0; i < heap_count && !blob; i++)
        blob = blob_in(heaps[i], address);
    if (!blob)
        return (struct blob){0};
    const int frame_words = VM_FIELD(int, blob, at.frame_size);
    const char *const name = VM_FIELD(char *, blob, at.name);
    return (struct blob){
        .address = blob,
        .offset = address - (code_is_offset ? blob + VM_FIELD(uint32_t, blob, at.code)
                                            : VM_FIELD(uintptr_t, blob, at.code)),
        .frame_bytes = frame_words > 0 ? (uintptr_t)frame_words * sizeof(uintptr_t) : 0,
        .is_method = strcmp(name, "nmethod") == 0 || strcmp(name, "native nmethod") == 0,
    };
}

bool code_cache_vouch_for_frame(struct blob stub)
{
    if (stub.is_method || stub.frame_bytes == 0 || stub.offset > INT16_MAX ||
        VM_FIELD(int16_t, stub.address, at.frame_complete) != NEVER_COMPLETE)
        return false;
    if (frame_complete_is_short)
        *(volatile int16_t *)(stub.address + at.frame_complete) = (int16_t)stub.offset;
    else
        *(volatile int *)(stub.address + at.frame_complete) = (int)stub.offset;
    return true;
}
