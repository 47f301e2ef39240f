#include "lifecycle/environment.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "signal/base/libc.h"

static const char *own_path = "";

static bool assigns(const char *assignment, const char *name, size_t length)
{
    return strncmp(assignment, name, length) == 0 && assignment[length] == '=';
}

static const char *find(char *const *variables, const char *name)
{
    const size_t length = strlen(name);

    if (getauxval(AT_SECURE))
        return NULL;
    for (; variables && *variables; variables++) {
        if (assigns(*variables, name, length))
            return (*variables)[length + 1] ? *variables + length + 1 : NULL;
    }
    return NULL;
}

const char *environment_get(const char *name)
{
    return find(environ, name);
}

void environment_put(char *assignment)
{
    size_t count = 0;

    for (; environ[count]; count++) {
        if (assigns(environ[count], assignment, strcspn(assignment, "="))) {
            environ[count] = assignment;
            return;
        }
    }
    /* Kept in a variable of ours too, or a leak checker would report it after the next setenv. */
    static char **volatile longer;
    longer = calloc(count + 2, sizeof *longer);
    if (!longer)
        return;
    memcpy(longer, environ, count * sizeof *longer);
    longer[count] = assignment;
    environ = longer;
}

void environment_init(void)
{
    struct loaded_object own;

    if (libc_find_object((uintptr_t)&own_path, NONE_UNLOADING, &own))
        own_path = own.map->l_name;
}

static bool names_us(const char *file_name, size_t length)
{
    const char *own_file_name = basename(own_path);

    return (strncmp(file_name, own_file_name, length) == 0 && !own_file_name[length]) ||
           strncmp(file_name, "libsampler.so", strlen("libsampler.so")) == 0;
}

/* The loader splits the list at spaces and colons. */
bool environment_preloads_us(char *const *variables)
{
    const char *name = find(variables, "LD_PRELOAD");

    for (const char *end = name; name; end++) {
        if (*end && *end != ' ' && *end != ':' && *end != '/')
            continue;
        if (*end != '/' && end > name && names_us(name, (size_t)(end - name)))
            return true;
        name = *end ? end + 1 : NULL;
    }
    return false;
}

void environment_anchor_preload(void)
{
    const char *list = environment_get("LD_PRELOAD"), *own = list ? strstr(list, own_path) : NULL;
    static char *volatile assignment;
    char absolute[PATH_MAX];

    if (own_path[0] == '/' || !strchr(own_path, '/') || !own ||
        (own > list && !strchr(" :", own[-1])) || !realpath(own_path, absolute) ||
        strpbrk(absolute, " :"))
        return;
    if (asprintf((char **)&assignment, "LD_PRELOAD=%.*s%s%s", (int)(own - list), list, absolute,
                 own + strlen(own_path)) > 0)
        environment_put(assignment);
}
