/* The names and lines of Java methods. They are copied as each class is prepared, because a signal
 * handler cannot ask the JVM, and because the class may be unloaded before its samples are written.
 */
#ifndef JVM_METHODS_H
#define JVM_METHODS_H

#include <jvmti.h>

#include "format/records.h"

bool methods_init(void);

/* Also makes the JVM allot the class's method ids, without which it cannot report their frames. */
void methods_add_class(jvmtiEnv *jvmti, jclass class);

/* The rest is signal-safe. */

uint64_t methods_frame(jmethodID method, jint bytecode_index);

/* Stands for a stub, or for a method that had not yet built its frame or had taken it down. */
uint64_t methods_frame_between_methods(void);

/* Stands for the frames that a virtual thread has on the heap. */
uint64_t methods_frame_of_virtual_thread(void);

/* The carrier's last method, and the virtual thread's first. NULL until their class is loaded. */
enum landmark { ENTERS_CONTINUATION, BEGINS_CONTINUATION, LANDMARK_COUNT };
jmethodID methods_landmark(enum landmark landmark);

struct method_record methods_describe(uint32_t id);

#endif
