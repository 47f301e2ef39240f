/* Compiled methods enter the JVM, as to wait for a monitor, through a stub, and AsyncGetCallTrace
 * needs help to pass it. Signal-safe, but for the first. */
#ifndef JVM_STUBS_H
#define JVM_STUBS_H

#include <jni.h>

#include "hotspot/code_cache.h"

/* As in HotSpot's forte.cpp. */
struct call_frame {
    jint bytecode_index;
    jmethodID method;
};

/* Once the JVM has a code cache. */
void stubs_init(void);

struct blob stubs_find_blob(uintptr_t address);

/* HotSpot does not record where most stubs have built their frame, so it refuses to walk them. For
 * a return address in such a stub, this records that the frame is complete there, and returns true.
 * Only profilers read that record. */
bool stubs_vouch_for_frame(struct blob stub);

/* For the caller of a stub, AsyncGetCallTrace takes the debug entry after the call's own. Such
 * calls are out of line, so that one is of unrelated code, such as another `synchronized` block.
 * This puts right the innermost of the frames that it gave, and returns how many there are now. */
int stubs_correct_caller(struct blob caller, struct call_frame *frames, int count, int capacity);

#endif
