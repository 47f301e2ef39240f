/* The names and lines of Java methods. A signal handler cannot ask the JVM for them, so they are
 * read from HotSpot's own structures, while the method is on the stack and cannot be unloaded. */
#ifndef JVM_METHODS_H
#define JVM_METHODS_H

#include <jni.h>

#include "signal/language/runtime.h"

/* After vm_open. Returns false if the JVM does not describe all that is needed. */
bool java_methods_init(const struct method_table *table);

/* The rest is signal-safe. */

uint64_t java_frame(jmethodID method, jint bytecode_index);

/* A frame that stands for something other than a method. */
uint64_t java_frame_named(const char *name);

/* The carrier's last method, and the virtual thread's first. NULL until java_frame has met it. */
enum landmark { ENTERS_CONTINUATION, BEGINS_CONTINUATION, LANDMARK_COUNT };
jmethodID java_landmark(enum landmark landmark);

#endif
