#include "runtimes/java.h"

#include <dlfcn.h>
#include <errno.h>

#include "lifecycle/linking/own_files.h"
#include "signal/language/language.h"
#include "signal/language/runtime.h"
#include "signal/state/notes.h"
#include "signal/state/session.h"

static __typeof__(sampler_join_jvm) *join;

static bool load_agent(void)
{
    char path[PATH_MAX];
    Dl_info library;

    if (!dladdr(&join, &library) ||
        !own_files_beside_library(library.dli_fname, "libsampler-jvm.so", path))
        return false;
    void *agent = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    join = agent ? dlsym(agent, "sampler_join_jvm") : NULL;
    return join != NULL;
}

/* Returns whether that is the end of the matter. */
static bool try_joining(const void *code_of_jvm, void *environment)
{
    if (language_has_agent() || session->state == SESSION_OFF)
        return true;
    const enum joining result = join || load_agent() ? join(code_of_jvm, environment) : JOIN_FAILED;

    if (result == JOIN_FAILED)
        note_raise(join ? NOTE_JVM_REFUSED : NOTE_NO_JAVA_AGENT);
    if (result == JOIN_UNKNOWN_JVM)
        note_raise(NOTE_UNKNOWN_JVM);
    return result != JOIN_LATER;
}

void java_offer_agent(const void *code_of_jvm, void *environment)
{
    static atomic_bool is_taken;

    if (is_taken || atomic_exchange(&is_taken, true))
        return;
    const int saved_errno = errno;
    is_taken = try_joining(code_of_jvm, environment);
    dlerror(); /* the program must not find ours */
    errno = saved_errno;
}
