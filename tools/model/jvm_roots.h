/* Roots for the work that a JVM does on threads of its own. */
#ifndef MODEL_JVM_ROOTS_H
#define MODEL_JVM_ROOTS_H

#include "model/profile.h"

/* Puts the stacks of HotSpot's collectors under NAME_GC, and its compilers' under
 * NAME_JIT_COMPILER. It goes by functions, since one thread collects and does much else, and JDK 8
 * names none. */
void jvm_roots_add(struct profile *profile);

#endif
