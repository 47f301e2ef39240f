/* The blobs of code that HotSpot has generated: compiled methods, stubs and the interpreter. */
#ifndef HOTSPOT_CODE_CACHE_H
#define HOTSPOT_CODE_CACHE_H

#include "hotspot/structs.h"

struct code_cache {
    struct {
        uintptr_t memory, segment_map, log_segment_bytes; /* of a CodeHeap */
        uintptr_t low, high;                              /* of a VirtualSpace */
        uintptr_t to_blob;                                /* of a HeapBlock */
        uintptr_t name, code, frame_size, frame_complete; /* of a CodeBlob */
    } at;                                                 /* byte offsets, and a size */
    bool code_is_offset, frame_complete_is_short;
    uintptr_t heaps; /* an array of pointers */
    uint32_t heap_count;
};

/* Returns false if the JVM does not describe it, or has yet to make it. Nothing is then found. */
bool code_cache_open(struct code_cache *cache, const struct hotspot *vm);

enum { FRAME_NEVER_COMPLETE = -1 };

struct blob {
    uintptr_t address;     /* of its CodeBlob, or 0 if there is none */
    uintptr_t name;        /* a C string */
    uintptr_t offset;      /* in its code, of the address that was looked up */
    int frame_complete;    /* the offset at which the prologue ends, or FRAME_NEVER_COMPLETE */
    uintptr_t frame_bytes; /* with the return address; or 0 */
    bool is_method;
    bool is_native; /* it is a method, which only calls a native one */
};

struct blob code_cache_find(const struct code_cache *cache, uintptr_t address);

#endif
