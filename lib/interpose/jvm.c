/* The JDK's native code makes these calls to the JVM before it runs a program: one to load its
 * first class, and the other to find `main`. That is a safe place for the agent to join in. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "lifecycle/linking/next.h"
#include "runtimes/java.h"

typedef void *jvm_call(void *environment, void *object, uintptr_t argument);

/* NEXT would miss a JVM that the program has opened with RTLD_LOCAL. */
static jvm_call *find_in_jvm(const char *name)
{
    jvm_call *call = dlsym(RTLD_NEXT, name);
    void *jvm = call ? NULL : dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD);

    if (jvm)
        call = dlsym(jvm, name);
    if (!call)
        abort(); /* the loader too would have ended a program that lacks the symbol */
    return call;
}

#define WRAP_JVM_CALL(name)                                                                        \
    EXPORTED void *(name)(void *environment, void *object, uintptr_t argument)                     \
    {                                                                                              \
        static jvm_call *_Atomic next;                                                             \
                                                                                                   \
        if (!atomic_load(&next))                                                                   \
            next = find_in_jvm(#name);                                                             \
        java_offer_agent((const void *)atomic_load(&next), environment);                           \
        return atomic_load(&next)(environment, object, argument);                                  \
    }

WRAP_JVM_CALL(JVM_FindLoadedClass)
WRAP_JVM_CALL(JVM_GetClassDeclaredMethods)
