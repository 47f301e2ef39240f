/* The blobs of code that HotSpot has generated. Compiled methods enter the JVM, as to wait for a
 * monitor, through a stub, and AsyncGetCallTrace needs help to pass it. Signal-safe, but for the
 * first. */
#ifndef JVM_CODE_CACHE_H
#define JVM_CODE_CACHE_H

#include <stdbool.h>
#include <stdint.h>

/* Once the JVM has one. */
void code_cache_init(void);

struct blob {
    uintptr_t address; /* of its CodeBlob, or 0 if there is none */
    uintptr_t offset;  /* in its code, of the address that was looked up */
    uintptr_t frame_bytes;
    bool is_method;
};

struct blob code_cache_find(uintptr_t address);

/* HotSpot does not record where most stubs have built their frame, so it refuses to walk them. For
 * a return address in such a stub, this records that the frame is complete there, and returns true.
 * Only profilers read that record. */
bool code_cache_vouch_for_frame(struct blob stub);

#endif
