#include "jvm/threads.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "hotspot/text.h"
#include "signal/base/sys.h"

enum { MAX_EARLY_THREADS = 32 };

static SIGNAL_SAFE_TLS struct {
    JNIEnv *volatile environment;
    char name[THREAD_NAME_BYTES];
    char kernel_name[KERNEL_NAME_LENGTH + 1]; /* when `name` was read */
} this_thread;

/* HotSpot keeps a record of each thread, with its JNIEnv inside. Thread.eetop points to it, and so
 * does a thread-specific key, by which a handler can tell which early thread it is on. */
static struct early_thread {
    const char *_Atomic record; /* NULL once it has ended, since another may get its address */
    char name[THREAD_NAME_BYTES];
} early[MAX_EARLY_THREADS];
static atomic_size_t early_count;
static pthread_key_t record_key;
static ptrdiff_t environment_in_record;

static void read_name(jvmtiEnv *jvmti, jthread thread, char name[THREAD_NAME_BYTES])
{
    jvmtiThreadInfo info;

    if ((*jvmti)->GetThreadInfo(jvmti, thread, &info) != JVMTI_ERROR_NONE)
        return;
    snprintf(name, THREAD_NAME_BYTES, "%s", info.name);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)info.name);
}

static struct early_thread *find_early_thread(void)
{
    const size_t count = early_count;
    const void *record = count ? pthread_getspecific(record_key) : NULL;

    for (size_t i = 0; record && i < count; i++) {
        if (early[i].record == record)
            return &early[i];
    }
    return NULL;
}

void JNICALL threads_on_start(jvmtiEnv *jvmti, JNIEnv *environment, jthread thread)
{
    this_thread.environment = environment;
    if (this_thread.name[0]) /* the main thread comes back at the end as "DestroyJavaVM" */
        return;
    prctl(PR_GET_NAME, this_thread.kernel_name);
    read_name(jvmti, thread, this_thread.name);
}

void JNICALL threads_on_end(jvmtiEnv *jvmti, JNIEnv *environment, jthread thread)
{
    struct early_thread *const as_early = find_early_thread();

    (void)jvmti, (void)environment, (void)thread;
    this_thread.environment = NULL;
    if (as_early)
        as_early->record = NULL;
}

static const char *record_of(JNIEnv *environment, jthread thread)
{
    jfieldID field =
        (*environment)
            ->GetFieldID(environment, (*environment)->GetObjectClass(environment, thread), "eetop",
                         "J");

    if (!field) {
        (*environment)->ExceptionClear(environment);
        return NULL;
    }
    return (const char *)(uintptr_t)(*environment)->GetLongField(environment, thread, field);
}

static bool find_key(const char *own_record)
{
    for (record_key = 0; own_record && record_key < PTHREAD_KEYS_MAX; record_key++) {
        if (pthread_getspecific(record_key) == own_record)
            return true;
    }
    return false;
}

void threads_adopt_all(jvmtiEnv *jvmti, JNIEnv *environment)
{
    jthread own = NULL, *all = NULL;
    jint count = 0;

    if ((*jvmti)->GetCurrentThread(jvmti, &own) != JVMTI_ERROR_NONE)
        return;
    threads_on_start(jvmti, environment, own);
    const char *own_record = record_of(environment, own);
    if (!find_key(own_record) || (*jvmti)->GetAllThreads(jvmti, &count, &all) != JVMTI_ERROR_NONE)
        return;
    environment_in_record = (const char *)environment - own_record;
    for (jint i = 0; i < count && i < MAX_EARLY_THREADS; i++) {
        early[i].record = record_of(environment, all[i]);
        read_name(jvmti, all[i], early[i].name);
        early_count++;
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)all);
}

JNIEnv *threads_environment(void)
{
    const struct early_thread *thread = this_thread.environment ? NULL : find_early_thread();

    return thread ? (JNIEnv *)(thread->record + environment_in_record) : this_thread.environment;
}

/* Any other name from the kernel means that the thread has been renamed since it started. */
bool threads_name(struct reader *reader, const struct thread *thread, char name[THREAD_NAME_BYTES])
{
    const struct early_thread *as_early = this_thread.name[0] ? NULL : find_early_thread();
    const char *full = as_early ? as_early->name : this_thread.name;

    (void)reader;
    if (!pthread_equal(thread->id, pthread_self()) || !full[0] ||
        (strncmp(name, full, KERNEL_NAME_LENGTH) != 0 &&
         strcmp(name, this_thread.kernel_name) != 0))
        return false;
    struct sink text = sink_over(name, THREAD_NAME_BYTES - 1);
    java_text_add(&text, bytes_of_text(full));
    name[text.size] = '\0';
    return true;
}
