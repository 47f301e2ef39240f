#include "lifecycle/environment.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "lifecycle/linking/own_files.h"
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

static bool names_any_of_ours(const char *file_name, size_t length)
{
    return names_us(file_name, length) ||
           strncmp(file_name, "libsampler-", strlen("libsampler-")) == 0;
}

/* The loader splits the list at spaces and colons. Returns the first such entry, or NULL. */
static const char *find_entry(const char *list, bool (*is_wanted)(const char *, size_t))
{
    for (const char *entry = list, *name = list, *end = list; entry; end++) {
        if (*end == '/') {
            name = end + 1;
        } else if (!*end || *end == ' ' || *end == ':') {
            if (end > name && is_wanted(name, (size_t)(end - name)))
                return entry;
            entry = name = *end ? end + 1 : NULL;
        }
    }
    return NULL;
}

bool environment_preloads_us(char *const *variables)
{
    return find_entry(find(variables, "LD_PRELOAD"), names_us) != NULL;
}

static size_t count_of(char *const *variables)
{
    size_t count = 0;

    while (variables[count])
        count++;
    return count;
}

size_t environment_copy_size(char *const *variables)
{
    return (count_of(variables) + 2) * sizeof *variables +
           sizeof "LD_PRELOAD=" + strlen(find(variables, "LD_PRELOAD"));
}

char *const *environment_without_us(char *const *variables, void *room)
{
    const char *const original = find(variables, "LD_PRELOAD") - strlen("LD_PRELOAD=");
    const size_t count = count_of(variables);
    char **const copy = room;
    char *const assignment = memcpy(copy + count + 1, original, strlen(original) + 1);

    for (char *own;
         (own = (char *)find_entry(assignment + strlen("LD_PRELOAD="), names_any_of_ours));) {
        const char *rest = own + strcspn(own, " :");
        rest += *rest != '\0';
        memmove(own, rest, strlen(rest) + 1);
    }
    for (size_t i = 0; i <= count; i++)
        copy[i] = variables[i] == original ? assignment : variables[i];
    return copy;
}

char *const *environment_with(char *const *variables, const char *assignment, void *room)
{
    const char **copy = room;

    for (; *variables; variables++) {
        if (!assigns(*variables, assignment, strcspn(assignment, "=")))
            *copy++ = *variables;
    }
    copy[0] = assignment;
    copy[1] = NULL;
    return room;
}

static void anchor(const char *path)
{
    const char *list = environment_get("LD_PRELOAD"), *own = list ? strstr(list, path) : NULL;
    static char *volatile assignment;
    char absolute[PATH_MAX], *const earlier = assignment;

    if (path[0] == '/' || !strchr(path, '/') || !own || (own > list && !strchr(" :", own[-1])) ||
        !own_files_resolve(path, absolute) || strpbrk(absolute, " :") ||
        asprintf((char **)&assignment, "LD_PRELOAD=%.*s%s%s", (int)(own - list), list, absolute,
                 own + strlen(path)) < 0)
        return;
    environment_put(assignment);
    free(earlier);
}

void environment_anchor_preload(void)
{
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        const char *const name = basename(map->l_name);
        if (names_any_of_ours(name, strlen(name)))
            anchor(map->l_name);
    }
}
