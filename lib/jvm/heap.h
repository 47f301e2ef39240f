/* Samples Java's heap. An object is in use until the collector frees it. */
#ifndef JVM_HEAP_H
#define JVM_HEAP_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

/* Once the JVM has started. `jvmti` is an environment for this module alone. Returns false before
 * JDK 11, or if another agent samples the heap. */
bool java_heap_start(jvmtiEnv *jvmti, uint64_t period);

#endif
