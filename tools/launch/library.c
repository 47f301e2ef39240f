#include "launch/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/text.h"
#include "settings/settings.h"

static bool holds(const char *folder, const char *library)
{
    char path[2 * PATH_MAX];

    snprintf(path, sizeof path, "%s/%s", folder, library);
    return access(path, R_OK) == 0;
}

static bool find_folder(char folder[PATH_MAX])
{
    static const char *const places[] = {".", "../lib", "../lib64", "../lib/x86_64-linux-gnu",
                                         "../lib/aarch64-linux-gnu"};
    char own[PATH_MAX], candidate[2 * PATH_MAX];

    if (realpath("/proc/self/exe", own)) {
        *strrchr(own, '/') = '\0';
        for (size_t i = 0; i < LENGTH(places); i++) {
            snprintf(candidate, sizeof candidate, "%s/%s", own, places[i]);
            if (realpath(candidate, folder) && holds(folder, SAMPLER_SONAME))
                return true;
        }
    }
    void *library = dlopen(SAMPLER_SONAME, RTLD_LAZY); /* it does nothing in this program */
    return library && dlinfo(library, RTLD_DI_ORIGIN, folder) == 0;
}

static void prepend(const char *variable, const char *folder, const char *file)
{
    const char *rest = getenv(variable);
    const size_t size = strlen(folder) + strlen(file) + (rest ? strlen(rest) : 0) + sizeof "/:";
    char *value = allocate(size, 1);

    snprintf(value, size, "%s%s%s%s%s", folder, *folder && *file ? "/" : "", file,
             rest && *rest ? ":" : "", rest ? rest : "");
    setenv(variable, value, 1);
    free(value);
}

/* The CPU clock runs on through exec, and what it shows so far is not the command's doing. This
 * also ends any run that we are inside. */
static void begin_new_run(void)
{
    struct timespec used;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    setenv("SAMPLER_RUN",
           phrase_of("%d:%lld%09ld", getpid(), (long long)used.tv_sec, used.tv_nsec).text, 1);
}

static const char *look_up(const char *name)
{
    return getenv(name);
}

bool library_preload(void)
{
    const struct settings settings = settings_read(look_up, NULL);
    const char *const libraries[] = {settings.locks == WISH_ON ? LOCKS_LIBRARY : NULL,
                                     settings.heap == WISH_ON ? HEAP_LIBRARY : NULL,
                                     SAMPLER_SONAME};
    char folder[PATH_MAX];

    if (!find_folder(folder))
        return complain("cannot find " SAMPLER_SONAME " beside this program, in its ../lib or on "
                        "the loader's path; add its folder to LD_LIBRARY_PATH");
    for (size_t i = 0; i < LENGTH(libraries); i++) {
        if (libraries[i] && !holds(folder, libraries[i]))
            return complain("cannot find %s in %s, beside " SAMPLER_SONAME, libraries[i], folder);
    }
    if (strchr(folder, ':'))
        return complain("the loader cannot preload from %s, which has a colon in it", folder);
    if (strchr(folder, ' ')) { /* LD_PRELOAD is split at spaces, and LD_LIBRARY_PATH is not */
        prepend("LD_LIBRARY_PATH", folder, "");
        folder[0] = '\0';
    }
    for (size_t i = 0; i < LENGTH(libraries); i++) {
        if (libraries[i])
            prepend("LD_PRELOAD", folder, libraries[i]);
    }
    begin_new_run();
    return true;
}

char *library_path(void)
{
    char folder[PATH_MAX], path[2 * PATH_MAX];

    if (!find_folder(folder))
        return NULL;
    snprintf(path, sizeof path, "%s/" SAMPLER_SONAME, folder);
    return realpath(path, NULL);
}
