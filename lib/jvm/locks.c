#include "jvm/locks.h"

#include <dlfcn.h>
#include <string.h>

#include "jvm/vm_structs.h"
#include "signal/sample/lock_hooks.h"

typedef void JNICALL park_call(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time);

static jvmtiEnv *tools;
static park_call *real_park;
static jfieldID blocker_field;

/* By name, since finding a class would initialize it. */
static bool class_begins(JNIEnv *jni, jobject object, const char *one, const char *other)
{
    jclass class = (*jni)->GetObjectClass(jni, object);
    char *name = NULL;

    if ((*tools)->GetClassSignature(tools, class, &name, NULL) != JVMTI_ERROR_NONE)
        return false;
    const bool does =
        strncmp(name, one, strlen(one)) == 0 || strncmp(name, other, strlen(other)) == 0;
    (*tools)->Deallocate(tools, (unsigned char *)name);
    return does;
}

/* An object moves, but keeps its hash. */
static void begin_wait(jobject lock)
{
    jint hash = 0;

    if ((*tools)->GetObjectHashCode(tools, lock, &hash) == JVMTI_ERROR_NONE)
        sampler_lock_hooks.begin_wait(RUNTIME_LOCK | (uint32_t)hash);
}

/* A virtual thread may end its wait on another carrier. */
static void JNICALL on_contended(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor)
{
    (void)jvmti;
    if (thread && !class_begins(jni, thread, "Ljava/lang/VirtualThread;",
                                "Ljdk/internal/misc/CarrierThread;"))
        begin_wait(monitor);
}

static void JNICALL on_entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor)
{
    (void)jvmti, (void)jni, (void)thread, (void)monitor;
    sampler_lock_hooks.end_wait();
}

/* A thread that parks for anything else, such as a condition or a queue, is idle. */
static void JNICALL park(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time)
{
    jthread thread = NULL;

    (*tools)->GetCurrentThread(tools, &thread);
    jobject blocker = thread ? (*jni)->GetObjectField(jni, thread, blocker_field) : NULL;
    if (blocker && class_begins(jni, blocker, "Ljava/util/concurrent/locks/Reentrant",
                                "Ljava/util/concurrent/locks/StampedLock;"))
        begin_wait(blocker);
    real_park(jni, unsafe, is_absolute, time);
    sampler_lock_hooks.end_wait();
}

/* JVMTI has no event for parking, and RegisterNatives would print a warning on the program's
 * output. HotSpot keeps a native method's address just after its Method. */
static bool wrap_park(JNIEnv *jni)
{
    jclass unsafe = (*jni)->FindClass(jni, vm_major_version() == 8 ? "sun/misc/Unsafe"
                                                                   : "jdk/internal/misc/Unsafe");
    jmethodID method = unsafe ? (*jni)->GetMethodID(jni, unsafe, "park", "(ZJ)V") : NULL;
    jclass thread = method ? (*jni)->FindClass(jni, "java/lang/Thread") : NULL;

    blocker_field =
        thread ? (*jni)->GetFieldID(jni, thread, "parkBlocker", "Ljava/lang/Object;") : NULL;
    (*jni)->ExceptionClear(jni);
    if (!method || !blocker_field || vm_size("Method") == VM_LACKS)
        return false;
    park_call *_Atomic *const entry = (void *)(*(const uintptr_t *)method + vm_size("Method"));
    Dl_info found, machine;
    if (!dladdr((void *)*entry, &found) || !dladdr((void *)(*tools)->GetPhase, &machine) ||
        found.dli_fbase != machine.dli_fbase)
        return false;
    real_park = *entry;
    *entry = park;
    return true;
}

bool java_locks_start(jvmtiEnv *jvmti, JNIEnv *jni)
{
    const jvmtiCapabilities needs = {.can_generate_monitor_events = 1};
    const jvmtiEventCallbacks callbacks = {.MonitorContendedEnter = on_contended,
                                           .MonitorContendedEntered = on_entered};

    tools = jvmti;
    return !(*jvmti)->AddCapabilities(jvmti, &needs) &&
           !(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) &&
           !(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
                                               JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, NULL) &&
           !(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
                                               JVMTI_EVENT_MONITOR_CONTENDED_ENTER, NULL) &&
           wrap_park(jni);
}
