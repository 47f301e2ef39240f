/* The JVMTI agent, libsampler-jvm.so: it lends libsampler the JVM's own stack walker and names.
 * Whatever goes wrong here, the JVM starts. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>

#include "jvm/methods.h"
#include "jvm/threads.h"
#include "jvm/walk.h"
#include "lifecycle/next.h"

static atomic_bool is_alive;

static bool is_ready(void)
{
    return is_alive;
}

static bool owns_thread(void)
{
    return is_alive && threads_environment();
}

static void JNICALL on_class_prepare(jvmtiEnv *jvmti, JNIEnv *environment, jthread thread,
                                     jclass class)
{
    (void)environment, (void)thread;
    methods_add_class(jvmti, class);
}

/* AsyncGetCallTrace refuses to work unless someone listens for this. */
static void JNICALL on_class_load(jvmtiEnv *jvmti, JNIEnv *environment, jthread thread,
                                  jclass class)
{
    (void)jvmti, (void)environment, (void)thread, (void)class;
}

/* Listening for this also makes the compilers record lines and inlining between safepoints. */
static void JNICALL on_method_compiled(jvmtiEnv *jvmti, jmethodID method, jint size,
                                       const void *code, jint map_length,
                                       const jvmtiAddrLocationMap *map, const void *details)
{
    (void)jvmti, (void)method, (void)map_length, (void)map, (void)details;
    walk_note_code(code, (size_t)size);
}

static void JNICALL on_stub_generated(jvmtiEnv *jvmti, const char *name, const void *code,
                                      jint size)
{
    (void)jvmti, (void)name;
    walk_note_code(code, (size_t)size);
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *environment, jthread thread)
{
    enum { LOCAL_REFERENCES = 1 << 15 }; /* -Xcheck:jni complains of any that were not asked for */
    jclass *classes = NULL;
    jint count = 0;

    (void)thread;
    if ((*environment)->PushLocalFrame(environment, LOCAL_REFERENCES) != JNI_OK) {
        (*environment)->ExceptionClear(environment);
        return;
    }
    threads_adopt_all(jvmti, environment);
    if ((*jvmti)->GetLoadedClasses(jvmti, &count, &classes) == JVMTI_ERROR_NONE) {
        for (jint i = 0; i < count; i++)
            methods_add_class(jvmti, classes[i]);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
    }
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
        JVMTI_EVENT_VM_INIT,
        JVMTI_EVENT_VM_DEATH,
        JVMTI_EVENT_THREAD_START,
        JVMTI_EVENT_THREAD_END,
        JVMTI_EVENT_CLASS_LOAD,
        JVMTI_EVENT_CLASS_PREPARE,
        JVMTI_EVENT_COMPILED_METHOD_LOAD,
        JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
    };
    const jvmtiCapabilities capabilities = {
        .can_get_source_file_name = 1,
        .can_get_line_numbers = 1,
        .can_generate_compiled_method_load_events = 1,
    };
    const jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .VMDeath = on_vm_death,
        .ThreadStart = threads_on_start,
        .ThreadEnd = threads_on_end,
        .ClassLoad = on_class_load,
        .ClassPrepare = on_class_prepare,
        .CompiledMethodLoad = on_method_compiled,
        .DynamicCodeGenerated = on_stub_generated,
    };
    bool granted =
        (*jvmti)->AddCapabilities(jvmti, &capabilities) == JVMTI_ERROR_NONE &&
        (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE;

    for (size_t i = 0; granted && i < sizeof events / sizeof *events; i++)
        granted = (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL) ==
                  JVMTI_ERROR_NONE;
    return granted;
}

/* Returns NULL, or why it cannot. */
static const char *attach(JavaVM *machine, jvmtiEnv *jvmti)
{
    static const struct runtime runtime = {is_ready, owns_thread, walk_java_frames,
                                           methods_describe, threads_name};
    __typeof__(sampler_attach_runtime) *hook = dlsym(RTLD_DEFAULT, "sampler_attach_runtime");
    Dl_info jvm;

    if (!hook)
        return "libsampler.so is not in LD_PRELOAD";
    if (!jvmti)
        return "this JVM has no JVMTI";
    if (!dladdr((void *)(*machine)->GetEnv, &jvm) ||
        !walk_init(dlopen(jvm.dli_fname, RTLD_LAZY | RTLD_NOLOAD)))
        return "this JVM has no AsyncGetCallTrace";
    if (!methods_init())
        return "there is no address space for their table";
    if (!hook(RUNTIME_HOOK_VERSION, &runtime))
        return "the agent and libsampler.so are from different releases";
    return listen(jvmti) ? NULL : "the JVM refused the agent's requests";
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
    (*machine)->GetEnv(machine, (void **)&jvmti, JVMTI_VERSION_1_0);
    const char *problem = attach(machine, jvmti);
    if (problem)
        fprintf(stderr, "sampler: Java methods will have no names: %s\n", problem);
    return JNI_OK;
}

/* For the library, in a JVM that has no such flag. */
EXPORTED enum joining sampler_join_jvm(void *environment)
{
    JNIEnv *const jni = environment;
    JavaVM *machine = NULL;
    jvmtiEnv *jvmti = NULL;

    if ((*jni)->GetJavaVM(jni, &machine) != JNI_OK)
        return JOIN_FAILED;
    if ((*machine)->GetEnv(machine, (void **)&jvmti, JVMTI_VERSION_1_0) == JNI_EDETACHED)
        return JOIN_LATER; /* it is still starting */
    if (attach(machine, jvmti))
        return JOIN_FAILED;
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
    on_vm_init(jvmti, jni, NULL);
    return JOIN_DONE;
}
