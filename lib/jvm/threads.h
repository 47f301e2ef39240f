/* The JVM's threads: each one's JNIEnv, which a walk needs, and its full name. */
#ifndef JVM_THREADS_H
#define JVM_THREADS_H

#include <jvmti.h>

#include "signal/language/runtime.h"

/* JVMTI's events, which come on the thread itself. */
void JNICALL threads_on_start(jvmtiEnv *jvmti, JNIEnv *environment, jthread thread);
void JNICALL threads_on_end(jvmtiEnv *jvmti, JNIEnv *environment, jthread thread);

/* Once, on a Java thread: takes in that one, and those that started too early for the event. */
void threads_adopt_all(jvmtiEnv *jvmti, JNIEnv *environment);

/* The rest is signal-safe, and for the calling thread. */

/* NULL unless it is a Java thread. */
JNIEnv *threads_environment(void);

/* As struct runtime's `name_thread`. */
bool threads_name(struct reader *reader, const struct thread *thread, char name[THREAD_NAME_BYTES]);

#endif
