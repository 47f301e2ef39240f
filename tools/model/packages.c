#include "model/packages.h"

#include <ctype.h>
#include <string.h>

#include "base/pattern.h"
#include "base/text.h"

#define GO_MODULE "([^/.]+\\.[^/@]+(/[^/@]+)*)"

/* The first that matches a path decides, and its second group is the package. Packages nest, so a
 * leading ".*" finds the innermost. `sign` spares most paths the regular expression. */
static const struct layout {
    const char *sign, *pattern;
} layouts[] = {
    {"site-packages/", "^(.*/)?site-packages/([^/.-]+)"},
    {"dist-packages/", "^(.*/)?dist-packages/([^/.-]+)"},
    {"node_modules/", "^(.*/)?node_modules/((@[^/]+/)?[^/]+)/"},
    {"/nodejs/", "^/usr/(share|lib|lib/[^/]+)/nodejs/((@[^/]+/)?[^/]+)/"},
    {"/registry/", "(/registry/src/[^/]+|/cargo/registry)/([^/.]+)-[0-9]+\\.[0-9][^/]*/"},
    {"/git/checkouts/", "(/git/checkouts)/([^/]+)-[0-9a-f]{16}/"},
    {"/toolchain@v", "(golang\\.org)/()toolchain@v"}, /* Go's standard library */
    {"@v", "(/pkg/mod/)" GO_MODULE "@v[0-9].*\\.(go|s)$"},
    {"@v", "(^|/)" GO_MODULE "@v[0-9].*\\.(go|s)$"},
    {".go", "(/vendor|/gocode/src)/([^/.]+\\.[^/]+(/[^/]+){1,2})/.*\\.go$"},
    {".jar!/", "(^|/)([^/]+)\\.jar!/"},
    {"/gems/", "^(.*)/gems/([^/.]+)-[0-9][^/]*/"},
};

struct known_path {
    const char *path;
    const char *package; /* or NULL */
};

struct finder {
    struct profile *profile;
    regex_t patterns[LENGTH(layouts)]; /* each is compiled when it is first needed */
    TABLE(struct known_path) known;
};

/* Leaves out a jar's version. Go's cache writes a capital as "!x". */
static const char *package_name(struct profile *profile, const char *path, regmatch_t group)
{
    const bool is_jar = text_starts_with(path + group.rm_eo, ".jar!/");
    struct phrase name = {""};
    size_t size = 0;

    for (const char *at = path + group.rm_so;
         at < path + group.rm_eo && size + 1 < sizeof name.text; at++) {
        if (is_jar && size > 0 && (*at == '-' || *at == '_') && isdigit((uint8_t)at[1]))
            break;
        name.text[size++] = (char)(*at == '!' ? toupper((uint8_t) * ++at) : *at);
    }
    return size > 0 ? profile_text(profile, name.text) : NULL;
}

static const char *search_layouts(struct finder *finder, const char *path)
{
    regmatch_t groups[3];

    for (size_t i = 0; i < LENGTH(layouts) && strlen(path) < PATH_MAX; i++) {
        regex_t *pattern = &finder->patterns[i];
        if (strstr(path, layouts[i].sign) &&
            (pattern->re_nsub || pattern_compile(pattern, layouts[i].pattern, 0)) &&
            regexec(pattern, path, LENGTH(groups), groups, 0) == 0)
            return package_name(finder->profile, path, groups[2]);
    }
    return NULL;
}

static const char *package_at(struct finder *finder, const char *path)
{
    const size_t count = finder->known.count;
    const uint32_t id = table_intern(&finder->known, &((struct known_path){path, NULL}), path);

    if (id == count)
        finder->known.items[id].package = search_layouts(finder, path);
    return finder->known.items[id].package;
}

static void assign(struct finder *finder, struct function *function, const char *path)
{
    const char *package =
        *path && function->kind != FUNCTION_MARKER && !function_is_packaged(function)
            ? package_at(finder, path)
            : NULL;

    if (package)
        function->module = package;
}

/* A program that comes in a package is still a program. */
static bool is_extension(const char *path)
{
    return strstr(text_base_name(path), ".so") || text_ends_with(path, ".node");
}

/* `go install` and `cargo install` build the program itself from the cache. */
static void release_programs(struct profile *profile)
{
    FOR_EACH (entry, &profile->functions) {
        const char *package = entry->module;
        if (!function_is_packaged(entry) || entry->kind != FUNCTION_NATIVE ||
            strcmp(entry->name + strcspn(entry->name, ".:"),
                   text_starts_with(entry->name, "main.") ? ".main" : "::main") != 0)
            continue;
        FOR_EACH (function, &profile->functions) {
            if (function->module == package)
                function->module = function->binary;
        }
    }
}

void packages_assign(struct profile *profile)
{
    struct finder finder = {.profile = profile};
    struct function *functions = profile->functions.items;

    /* Only a function's locations know its binary's folder, and a lambda's file. */
    FOR_EACH (location, &profile->locations) {
        const char *binary = profile->modules.items[location->module].path;
        for (uint32_t id = location->frame; id; id = profile->frames.items[id].inlined_into) {
            const struct frame *frame = &profile->frames.items[id];
            struct function *function = &functions[frame->function];
            assign(&finder, function, is_extension(binary) ? binary : "");
            assign(&finder, function, *function->file ? function->file : frame->file);
        }
    }
    release_programs(profile);
    for (size_t i = 0; i < LENGTH(layouts); i++) {
        if (finder.patterns[i].re_nsub)
            regfree(&finder.patterns[i]);
    }
    table_free(&finder.known);
}
