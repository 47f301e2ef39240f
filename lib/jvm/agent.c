/* The JVMTI agent, libsampler-jvm.so: it lends libsampler the JVM's own stack walker.
 * Whatever goes wrong here, the JVM starts. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>

#include "jvm/heap.h"
#include "jvm/jars.h"
#include "jvm/locks.h"
#include "jvm/methods.h"
#include "jvm/threads.h"
#include "jvm/vm_structs.h"
#include "jvm/walk.h"
#include "lifecycle/linking/next.h"
#include "signal/sample/events.h"

static atomic_bool is_alive;

static bool is_ready(void)
{
    return is_alive;
}

static bool owns_thread(void)
{
    return is_alive && threads_environment();
}

/* AsyncGetCallTrace cannot report a method that nobody has asked about. */
static void allot_method_ids(jvmtiEnv *jvmti, jclass class)
{
    jmethodID *methods = NULL;
    jint count = 0;

    if ((*jvmti)->GetClassMethods(jvmti, class, &count, &methods) == JVMTI_ERROR_NONE)
        (*jvmti)->Deallocate(jvmti, (unsigned char *)methods);
}

static void JNICALL on_class_prepare(jvmtiEnv *jvmti, JNIEnv *environment, jthread thread,
                                     jclass class)
{
    (void)thread;
    allot_method_ids(jvmti, class);
    jars_note_class(jvmti, environment, class);
}

/* AsyncGetCallTrace refuses to work unless someone listens for this. */
static void JNICALL on_class_load(jvmtiEnv *jvmti, JNIEnv *environment, jthread thread,
                                  jclass class)
{
    (void)jvmti, (void)environment, (void)thread, (void)class;
}

/* From JDK 21, asking for JVMTI has each virtual thread report every mount and unmount, which
 * doubles the cost of a short task. We need no such report, so the switch is put back before any
 * virtual thread has run. Another agent that asks turns it on again. */
static jint get_jvmti(JavaVM *machine, jvmtiEnv **jvmti)
{
    static bool *reports;

    if (!reports && vm_major_version() >= 21)
        reports = vm_jvmci_field("_VTMS_notify_jvmti_events");
    const bool was_off = reports && !*reports;
    const jint result = (*machine)->GetEnv(machine, (void **)jvmti, JVMTI_VERSION_1_0);

    if (was_off)
        *reports = false;
    return result;
}

static void start_events(JNIEnv *environment)
{
    const uint64_t period = sampler_events.heap_period();
    JavaVM *machine = NULL;
    jvmtiEnv *own = NULL;

    (*environment)->GetJavaVM(environment, &machine);
    if (period && !(get_jvmti(machine, &own) == JNI_OK && java_heap_start(own, period)))
        sampler_events.raise_note(NOTE_NO_JAVA_HEAP);
    if (sampler_events.records_locks() &&
        !(get_jvmti(machine, &own) == JNI_OK && java_locks_start(own, environment)))
        sampler_events.raise_note(NOTE_NO_JAVA_LOCKS);
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *environment, jthread thread)
{
    enum { LOCAL_REFERENCES = 1 << 15 }; /* -Xcheck:jni complains of any that were not asked for */
    jclass *classes = NULL;
    jint count = 0;

    if ((*environment)->PushLocalFrame(environment, LOCAL_REFERENCES) != JNI_OK) {
        (*environment)->ExceptionClear(environment);
        return;
    }
    walk_find_code_cache();
    threads_adopt_all(jvmti, environment);
    jars_init(jvmti, environment);
    if ((*jvmti)->GetLoadedClasses(jvmti, &count, &classes) == JVMTI_ERROR_NONE) {
        for (jint i = 0; i < count; i++)
            on_class_prepare(jvmti, environment, thread, classes[i]);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
    }
    start_events(environment);
    (*environment)->PopLocalFrame(environment, NULL);
    is_alive = true;
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *environment)
{
    (void)jvmti, (void)environment;
    is_alive = false;
}

static bool listen(jvmtiEnv *jvmti)
{
    static const jvmtiEvent events[] = {
        JVMTI_EVENT_VM_INIT,    JVMTI_EVENT_VM_DEATH,   JVMTI_EVENT_THREAD_START,
        JVMTI_EVENT_THREAD_END, JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_CLASS_PREPARE,
    };
    const jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .VMDeath = on_vm_death,
        .ThreadStart = threads_on_start,
        .ThreadEnd = threads_on_end,
        .ClassLoad = on_class_load,
        .ClassPrepare = on_class_prepare,
    };
    bool granted =
        (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE;

    for (size_t i = 0; granted && i < sizeof events / sizeof *events; i++)
        granted = (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL) ==
                  JVMTI_ERROR_NONE;
    return granted;
}

static const char still_starting[] = "the JVM is still starting";

/* After vm_open. Returns NULL, or why it cannot. */
static const char *attach(JavaVM *machine, jvmtiEnv **jvmti)
{
    static const struct runtime runtime = {.add_frames = walk_add_frames,
                                           .name_thread = threads_name,
                                           .is_ready = is_ready,
                                           .owns_thread = owns_thread};
    __typeof__(sampler_attach_runtime) *hook = dlsym(RTLD_DEFAULT, "sampler_attach_runtime");

    if (!hook)
        return "libsampler.so is not in LD_PRELOAD";
    if (!walk_init())
        return "this JVM has no AsyncGetCallTrace";
    const jint result = get_jvmti(machine, jvmti);
    if (result != JNI_OK)
        return result == JNI_EDETACHED ? still_starting : "this JVM has no JVMTI";
    const struct method_table *table = hook(RUNTIME_HOOK_VERSION, &runtime);
    if (!table)
        return "the agent and libsampler.so are from different releases";
    if (!java_methods_init(table))
        return "this JVM does not describe its methods";
    /* Or the compilers record lines and inlining only at safepoints. */
    vm_default_to_on("DebugNonSafepoints");
    return listen(*jvmti) ? NULL : "the JVM refused the agent's requests";
}

/* For -agentpath. */
EXPORTED jint JNICALL Agent_OnLoad(JavaVM *machine, char *options, void *reserved)
{
    static bool is_loaded; /* the flag may be given twice */
    jvmtiEnv *jvmti = NULL;

    (void)options, (void)reserved;
    if (is_loaded)
        return JNI_OK;
    is_loaded = true;
    const char *problem = vm_open((void *)(*machine)->GetEnv) ? attach(machine, &jvmti)
                                                              : "this JVM is not HotSpot 8 to 25";
    if (problem)
        fprintf(stderr, "sampler: Java methods will not be symbolized: %s\n", problem);
    return JNI_OK;
}

/* For the library, in a JVM that has no such flag. Another JVM may have HotSpot's entry points and
 * mean something else by them, so `environment` is not touched until we know. */
EXPORTED enum joining sampler_join_jvm(const void *code_of_jvm, void *environment)
{
    JNIEnv *const jni = environment;
    JavaVM *machine = NULL;
    jvmtiEnv *jvmti = NULL;

    if (!vm_open(code_of_jvm))
        return JOIN_UNKNOWN_JVM;
    if ((*jni)->GetJavaVM(jni, &machine) != JNI_OK)
        return JOIN_FAILED;
    const char *problem = attach(machine, &jvmti);
    if (problem)
        return problem == still_starting ? JOIN_LATER : JOIN_FAILED;
    on_vm_init(jvmti, jni, NULL);
    return JOIN_DONE;
}
