/* Tells libsampler-locks.so when a Java thread waits for a monitor or for a lock of
 * java.util.concurrent. That library sees for itself which thread wakes it, and so who held the
 * lock. */
#ifndef JVM_LOCKS_H
#define JVM_LOCKS_H

#include <jvmti.h>
#include <stdbool.h>

/* Once the JVM has started. `jvmti` is an environment for this module alone. */
bool java_locks_start(jvmtiEnv *jvmti, JNIEnv *jni);

#endif
