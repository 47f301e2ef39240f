/* Which jar each class came from, noted as it is prepared, since a signal handler cannot ask. */
#ifndef JVM_JARS_H
#define JVM_JARS_H

#include <jvmti.h>

#include "format/cursor.h"

/* Once the JVM is alive. Classes that come earlier are not noted. */
void jars_init(jvmtiEnv *jvmti, JNIEnv *environment);

void jars_note_class(jvmtiEnv *jvmti, JNIEnv *environment, jclass class);

/* Signal-safe. The file name of the jar of a class such as "java/util/List". NULL if it has none,
 * or if that is the program itself: the jar of -jar, or of the main class. */
const char *jars_dependency_of(struct bytes class_name);

#endif
