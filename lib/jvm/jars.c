#include "jvm/jars.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "hotspot/jar_names.h"

enum { JAR_BITS = 12, MAX_JARS = 1 << JAR_BITS, CLASS_SLOTS = 1 << 17, MAX_PROBES = 64 };

/* A slot has the hash of a class's name, with its jar's id in the lowest bits; or 0. */
static _Atomic uint64_t classes[CLASS_SLOTS];

static struct jar {
    const char *name;
    atomic_bool is_program;
} jars[MAX_JARS];
static size_t jar_count = 1;
static pthread_mutex_t jars_lock = PTHREAD_MUTEX_INITIALIZER;

/* The way from a class to its URL. None of it runs Java code, which might load classes. */
static jmethodID get_domain;
static jfieldID domain_field, source_field, location_field, path_field;

static char *_Atomic command; /* the main class or jar, and its arguments; set last */

static uint64_t key_of(struct bytes name)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    for (size_t i = 0; i < name.size; i++)
        hash = (hash ^ ((const uint8_t *)name.data)[i]) * UINT64_C(0x100000001b3);
    return hash << JAR_BITS;
}

/* The slot that has the key, or else the free one for it. NULL if the table is too full. */
static _Atomic uint64_t *slot_of(uint64_t key)
{
    for (size_t probe = 0; probe < MAX_PROBES; probe++) {
        _Atomic uint64_t *slot = &classes[((key >> 40) + probe) % CLASS_SLOTS];
        const uint64_t entry = *slot;
        if (!entry || entry >> JAR_BITS == key >> JAR_BITS)
            return slot;
    }
    return NULL;
}

const char *jars_dependency_of(struct bytes class_name)
{
    const uint64_t key = key_of(class_name);
    const _Atomic uint64_t *slot = slot_of(key);
    const uint64_t entry = slot ? *slot : 0;
    const struct jar *jar = &jars[entry >> JAR_BITS == key >> JAR_BITS ? entry % MAX_JARS : 0];

    return jar->is_program ? NULL : jar->name;
}

/* A class path's jars are few, and neighbouring classes mostly share the newest. */
static size_t id_of(const char *name)
{
    size_t id = jar_count - 1;

    while (id > 0 && strcmp(jars[id].name, name) != 0)
        id--;
    if (id == 0 && jar_count < MAX_JARS && (jars[jar_count].name = strdup(name)))
        id = jar_count++;
    return id;
}

static void add_class(struct bytes name, const char *url)
{
    char room[JAR_NAME_BYTES];
    const char *jar = jar_name_of(url, room);

    if (!jar)
        return;
    pthread_mutex_lock(&jars_lock);
    const size_t id = id_of(jar);
    _Atomic uint64_t *slot = slot_of(key_of(name));
    if (id && (java_command_has_class(command, name) || java_command_has_jar(command, jar)))
        jars[id].is_program = true;
    if (id && slot)
        *slot = key_of(name) | id;
    pthread_mutex_unlock(&jars_lock);
}

static jobject follow(JNIEnv *jni, jobject object, jfieldID field)
{
    return object ? (*jni)->GetObjectField(jni, object, field) : NULL;
}

static jstring url_of(JNIEnv *jni, jclass class)
{
    jobject domain = get_domain ? (*jni)->CallNonvirtualObjectMethod(
                                      jni, class, (*jni)->GetObjectClass(jni, class), get_domain)
                                : follow(jni, class, domain_field);

    if ((*jni)->ExceptionCheck(jni))
        return NULL;
    return follow(jni, follow(jni, follow(jni, domain, source_field), location_field), path_field);
}

void jars_note_class(jvmtiEnv *jvmti, JNIEnv *jni, jclass class)
{
    enum { LOCAL_REFERENCES = 8 };
    jobject loader = NULL;
    char *signature = NULL;

    if (!command || (*jni)->ExceptionCheck(jni))
        return;
    if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) == JNI_OK) {
        (*jvmti)->GetClassLoader(jvmti, class, &loader);
        jstring url = loader ? url_of(jni, class) : NULL;
        const char *text = url ? (*jni)->GetStringUTFChars(jni, url, NULL) : NULL;
        if (text &&
            (*jvmti)->GetClassSignature(jvmti, class, &signature, NULL) == JVMTI_ERROR_NONE) {
            add_class((struct bytes){signature + 1, strlen(signature) - 2}, text); /* "Lname;" */
            (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
        }
        if (text)
            (*jni)->ReleaseStringUTFChars(jni, url, text);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    (*jni)->ExceptionClear(jni);
}

static jfieldID find_field(JNIEnv *jni, const char *class_name, const char *name, const char *type)
{
    jclass class = (*jni)->FindClass(jni, class_name);
    jfieldID field = class ? (*jni)->GetFieldID(jni, class, name, type) : NULL;

    (*jni)->ExceptionClear(jni);
    return field;
}

void jars_init(jvmtiEnv *jvmti, JNIEnv *jni)
{
    char *line = NULL;

    /* A native method until JDK 24, and a field from 25. */
    get_domain = (*jni)->GetMethodID(jni, (*jni)->FindClass(jni, "java/lang/Class"),
                                     "getProtectionDomain0", "()Ljava/security/ProtectionDomain;");
    (*jni)->ExceptionClear(jni);
    if (!get_domain)
        domain_field = find_field(jni, "java/lang/Class", "protectionDomain",
                                  "Ljava/security/ProtectionDomain;");
    source_field = find_field(jni, "java/security/ProtectionDomain", "codesource",
                              "Ljava/security/CodeSource;");
    location_field = find_field(jni, "java/security/CodeSource", "location", "Ljava/net/URL;");
    path_field = find_field(jni, "java/net/URL", "file", "Ljava/lang/String;");
    if ((get_domain || domain_field) && source_field && location_field && path_field &&
        (*jvmti)->GetSystemProperty(jvmti, "sun.java.command", &line) == JVMTI_ERROR_NONE)
        command = line;
}
