/* A compiled method's debug information, which says what was inlined at each address.
 *
 * For the caller of a stub, AsyncGetCallTrace takes the entry after the call's own. Such calls are
 * out of line, so that one is of unrelated code, such as another `synchronized` block. */
#ifndef JVM_SCOPES_H
#define JVM_SCOPES_H

#include <jni.h>

#include "jvm/code_cache.h"

/* As in HotSpot's forte.cpp. */
struct call_frame {
    jint bytecode_index;
    jmethodID method;
};

void scopes_init(void);

/* `frames` are what AsyncGetCallTrace gave for a stub that `caller` called. Puts right the
 * innermost, and returns how many there are now. Signal-safe. */
int scopes_correct(struct blob caller, struct call_frame *frames, int count, int capacity);

#endif
