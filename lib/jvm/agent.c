/* The JVMTI agent, libsampler-jvm.so: it lends libsampler the JVM's own stack walker and names.
 * Whatever goes wrong here, the JVM starts. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "jvm/methods.h"
#include "jvm/walk.h"
#include "signal/base/sys.h"

enum { KERNEL_NAME_BYTES = 16 };

static SIGNAL_SAFE_TLS struct {
    JNIEnv *volatile environment;
    char name[64];
    char kernel_name[KERNEL_NAME_BYTES]; /* when `name` was read */
} this_thread;

static atomic_bool is_alive;

static bool owns_thread(void)
{
    return is_alive && this_thread.environment;
}

static int walk(const ucontext_t *context, const struct registers *from, uint64_t *frames,
                int capacity)
{
    return walk_java_frames(this_thread.environment, context, from, frames, capacity);
}

/* Any other name from the kernel means that the thread has been renamed since it started. */
static void name_thread(char *name, size_t capacity)
{
    if (this_thread.name[0] && capacity >= sizeof this_thread.name &&
        (strncmp(name, this_thread.name, KERNEL_NAME_BYTES - 1) == 0 ||
         strcmp(name, this_thread.kernel_name) == 0))
        memcpy(name, this_thread.name, sizeof this_thread.name);
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *environment, jthread thread)
{
    jvmtiThreadInfo info;

    this_thread.environment = environment;
    /* The main thread comes back at the end as "DestroyJavaVM". */
    if (this_thread.name[0] || (*jvmti)->GetThreadInfo(jvmti, thread, &info) != JVMTI_ERROR_NONE)
        return;
    prctl(PR_GET_NAME, this_thread.kernel_name);
    snprintf(this_thread.name, sizeof this_thread.name, "%s", info.name);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)info.name);
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *environment, jthread thread)
{
    (void)jvmti, (void)environment, (void)thread;
    this_thread.environment = NULL;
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
    jclass *classes = NULL;
    jint count = 0;

    if ((*jvmti)->GetLoadedClasses(jvmti, &count, &classes) == JVMTI_ERROR_NONE) {
        for (jint i = 0; i < count; i++) {
            methods_add_class(jvmti, classes[i]);
            (*environment)->DeleteLocalRef(environment, classes[i]);
        }
        (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
    }
    on_thread_start(jvmti, environment, thread);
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
        .ThreadStart = on_thread_start,
        .ThreadEnd = on_thread_end,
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
static const char *attach(JavaVM *machine)
{
    static const struct runtime runtime = {owns_thread, walk, methods_describe, name_thread};
    __typeof__(sampler_attach_runtime) *hook = dlsym(RTLD_DEFAULT, "sampler_attach_runtime");
    jvmtiEnv *jvmti = NULL;
    Dl_info jvm;

    if (!hook)
        return "libsampler.so is not in LD_PRELOAD";
    if ((*machine)->GetEnv(machine, (void **)&jvmti, JVMTI_VERSION_1_0) != JNI_OK)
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

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *machine, char *options, void *reserved)
{
    static bool is_loaded; /* the flag may be given twice: by the user and by `sampler record` */
    const char *problem = is_loaded ? NULL : attach(machine);

    (void)options, (void)reserved;
    is_loaded = true;
    if (problem)
        fprintf(stderr, "sampler: Java methods will have no names: %s\n", problem);
    return JNI_OK;
}
