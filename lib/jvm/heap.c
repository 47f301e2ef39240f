#include "jvm/heap.h"

#include <stdatomic.h>

#include "jvm/vm_structs.h"
#include "signal/sample/events.h"

static jint interval;

/* An object moves, so a tag stands in for its address. No block of malloc's has an odd one. */
static void JNICALL on_sampled(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                               jclass class, jlong size)
{
    static _Atomic uintptr_t objects;
    const uintptr_t tag = 2 * objects++ + 1;

    (void)jni, (void)thread, (void)class;
    if ((*jvmti)->SetTag(jvmti, object, (jlong)tag) == JVMTI_ERROR_NONE)
        sampler_events.allocate(tag, (uint64_t)size, (uint64_t)interval);
}

static void JNICALL on_freed(jvmtiEnv *jvmti, jlong tag)
{
    (void)jvmti;
    sampler_events.free((uintptr_t)tag, sampler_events.block_at((uintptr_t)tag));
}

bool java_heap_start(jvmtiEnv *jvmti, uint64_t period)
{
    const jvmtiCapabilities needs = {.can_tag_objects = 1,
                                     .can_generate_object_free_events = 1,
                                     .can_generate_sampled_object_alloc_events = 1};
    const jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = on_sampled,
                                           .ObjectFree = on_freed};

    interval = period < INT32_MAX ? (jint)period : INT32_MAX;
    return vm_major_version() >= 11 && !(*jvmti)->AddCapabilities(jvmti, &needs) &&
           !(*jvmti)->SetHeapSamplingInterval(jvmti, interval) &&
           !(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) &&
           !(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_OBJECT_FREE,
                                               NULL) &&
           !(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
                                               JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
}
