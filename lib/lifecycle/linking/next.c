#include "lifecycle/linking/next.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>

#include "lifecycle/linking/symbol_versions.h"
#include "signal/base/libc.h"

extern NOT_EXPORTED struct next __start_next[], __stop_next[];

/* Asking the loader instead would, on a miss, call malloc and leave a message for dlerror. */
static bool libc_has(const char *version)
{
    return strverscmp(gnu_get_libc_version(), version + strlen("GLIBC_")) >= 0;
}

static long not_implemented(void)
{
    errno = ENOSYS;
    return -1;
}

static bool are_in_two_objects(const void *a, const void *b)
{
    struct loaded_object first, second;

    return libc_find_object((uintptr_t)a, NONE_UNLOADING, &first) &&
           libc_find_object((uintptr_t)b, NONE_UNLOADING, &second) && first.map != second.map;
}

static void *look_up(const struct next *next)
{
    if (next->is_late && !libc_has(next->version))
        return (void *)not_implemented;
    void *found = dlsym(RTLD_NEXT, next->name);

    /* Of several versions, glibc 2.35's dlsym finds the oldest. But dlvsym passes over another
     * interposer, such as a sanitizer, which has none. */
    if (next->version && next->has_other_versions && libc_has(next->version)) {
        void *const exact = dlvsym(RTLD_NEXT, next->name, next->version);
        if (exact && exact != found && !(found && are_in_two_objects(exact, found)))
            found = exact;
    }
    /* If libc comes before us, the first one is its own. */
    return found ? found : dlsym(RTLD_DEFAULT, next->name);
}

void *next_find(struct next *next)
{
    void *const found = look_up(next);

    next->found = found;
    return found;
}

static bool is_late_and_in_libc(const char *name)
{
    for (const struct next *next = __start_next; next < __stop_next; next++) {
        if (next->is_late && strcmp(next->name, name) == 0)
            return libc_has(next->version);
    }
    return false;
}

void next_find_all(void)
{
    void *libc_clock = dlvsym(RTLD_DEFAULT, "clock_gettime", "GLIBC_2.17");

    if (libc_clock) /* only libc's has a version */
        sys_read_clock = libc_clock;
    for (struct next *next = __start_next; next < __stop_next; next++)
        next_find(next);
    symbol_versions_publish(is_late_and_in_libc);
}
