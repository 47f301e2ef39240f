/* The JDK's native code makes these calls to the JVM before it runs a program: one to load its
 * first class, and the other to find `main`. That is a safe place for the agent to join in. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "lifecycle/java.h"
#include "lifecycle/next.h"

typedef void *jvm_call(void *environment, void *object, uintptr_t argument);

/* NEXT would miss a JVM that the program has opened with RTLD_LOCAL. */
static jvm_call *next_in_jvm(jvm_call *_Atomic *found, const char *name)
{
    if (*found || (*found = dlsym(RTLD_NEXT, name)))
        return *found;
    void *jvm = dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD);
    if (!jvm || !(*found = dlsym(jvm, name)))
        abort(); /* the loader too would have ended a program that lacks the symbol */
    return *found;
}

#define WRAP_JVM_CALL(name)                                                                        \
    EXPORTED void *name(void *environment, void *object, uintptr_t argument)                       \
    {                                                                                              \
        static jvm_call *_Atomic found;                                                            \
                                                                                                   \
        java_offer_agent(environment);                                                             \
        return next_in_jvm(&found, #name)(environment, object, argument);                          \
    }

WRAP_JVM_CALL(JVM_FindLoadedClass)
WRAP_JVM_CALL(JVM_GetClassDeclaredMethods)
